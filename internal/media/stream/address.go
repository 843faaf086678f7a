package stream

import (
	"errors"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Address is a camera's URL, with its login kept apart.
type Address struct {
	url  *url.URL
	user *url.Userinfo // or nil
}

const hostAndPort = `([\pL\d._-]+|\[[\w:.%]+\])(:\d{0,5})?`

var (
	hostPattern = regexp.MustCompile(`^` + hostAndPort + `$`)
	numericHost = regexp.MustCompile(`^(\d+(\.\d+){3}|\[.*\]|localhost)(:|$)`) // which is nobody's user name
	userAsHost  = regexp.MustCompile(`^(?i:admin|root|user)(:|$)|:$`)          // which is nobody's host
	// Of what follows a host:
	hashInPassword = regexp.MustCompile(`^[^=@]*#[^@]*@`)
	laterHost      = regexp.MustCompile(`@` + hostAndPort + `([/?]|$)`)
	atInValue      = regexp.MustCompile(`^[^@]*\w=[^@]*@`) // as in ?pwd=Admin@123
	// Of a login that may be a mistyped host with its query:
	parameterInLogin = regexp.MustCompile(`(?s)[/?].*=`)

	strayPercent = regexp.MustCompile(`%([[:xdigit:]]{2})?`)

	errScheme    = errors.New("this kind of URL is not supported; use rtsp://, rtsps://, http:// or https://")
	errHost      = errors.New("the address has no valid host and port; write it as rtsp://USER:PASSWORD@HOST:PORT/PATH")
	errAmbiguous = errors.New("it is not clear where the password ends; in a password write / as %2F and ? as %3F, and in a path write @ as %40")
)

// Parse reads a URL as people type it, with any character bare in its password.
func Parse(text string) (Address, error) {
	scheme, rest, _ := strings.Cut(strings.TrimSpace(text), "://")
	if !slices.Contains([]string{"rtsp", "rtsps", "http", "https"}, strings.ToLower(scheme)) {
		return Address{}, errScheme
	}
	p, err := split(rest)
	if err != nil {
		return Address{}, err
	}
	var a Address
	if a.url, err = url.Parse(scheme + "://" + escape(p.host) + escape(withoutFragment(p.tail))); err != nil {
		return Address{}, errHost
	}
	if p.login != "" {
		user, password, _ := strings.Cut(p.login, ":")
		a.user = url.UserPassword(unescape(user), unescape(password))
	}
	return a, nil
}

// parts are those of "login@host/tail". The host includes its port.
type parts struct{ login, host, tail string }

// split finds the host. By the standard, that ends at the first /, ? or #. But where another @
// follows, that character may lie in a password, a part of which would then be called.
func split(text string) (parts, error) {
	p := splitFrom(text, 0)
	for p.cutsPassword() {
		nextAt := len(text) - len(p.tail) + strings.Index(p.tail, "@")
		p = splitFrom(text, nextAt)
	}
	switch {
	case !hostPattern.MatchString(p.host):
		return parts{}, errHost
	case p.inDoubt():
		return parts{}, errAmbiguous
	}
	return p, nil
}

// splitFrom ends the host at the first /, ? or # from the given index on.
func splitFrom(text string, from int) parts {
	end := from + hostEnd(text[from:])
	at := strings.LastIndex(text[:end], "@")
	return parts{login: text[:max(at, 0)], host: text[at+1 : end], tail: text[end:]}
}

// cutsPassword reports whether the tail surely begins within the password.
func (p parts) cutsPassword() bool {
	return strings.Contains(p.tail, "@") && (!hostPattern.MatchString(p.host) || hashInPassword.MatchString(p.tail))
}

// inDoubt reports whether the host may be a part of a password.
func (p parts) inDoubt() bool {
	switch {
	case numericHost.MatchString(p.host):
		return false
	case p.tail == "": // as in cam:port/v?pwd=Admin@123
		return parameterInLogin.MatchString(p.login)
	case atInValue.MatchString(p.tail) && !userAsHost.MatchString(p.host):
		return false
	}
	return strings.Contains(p.login+p.host, ":") && laterHost.MatchString(p.tail) // as in bob:12/34@cam
}

func hostEnd(text string) int {
	if i := strings.IndexAny(text, "/?#"); i >= 0 {
		return i
	}
	return len(text)
}

// withoutFragment keeps a # that lies in a value, such as a password.
func withoutFragment(tail string) string {
	if before, _, _ := strings.Cut(tail, "#"); !strings.Contains(before, "=") {
		return before
	}
	return tail
}

func escape(text string) string {
	text = strayPercent.ReplaceAllStringFunc(text, func(found string) string {
		if found == "%" {
			return "%25"
		}
		return found
	})
	return strings.NewReplacer("#", "%23", " ", "%20").Replace(text)
}

func unescape(text string) string {
	plain, _ := url.PathUnescape(escape(text)) // every % now begins an escape
	return plain
}

func (a Address) isRTSP() bool { return strings.HasPrefix(a.url.Scheme, "rtsp") }

// isLocal reports whether a host is on the user's own network, for which no authority signs certificates.
func isLocal(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil {
		shared := netip.MustParsePrefix("100.64.0.0/10") // which VPNs use
		return ip.IsLoopback() || ip.IsPrivate() || ip.IsLinkLocalUnicast() || shared.Contains(ip)
	}
	host = strings.ToLower(host)
	return !strings.Contains(host, ".") || slices.ContainsFunc([]string{".local", ".lan", ".internal", ".home.arpa"},
		func(suffix string) bool { return strings.HasSuffix(host, suffix) })
}

// hidden stands for what a name leaves out of a host or a path.
const hidden = "…"

var (
	// A login or a parameter gives away a URL whose scheme is missing or mistyped.
	urlPattern    = regexp.MustCompile(`(?s)://|:.*@|[?&;][\w-]+=|:\d+/.*=`)
	pathPattern   = regexp.MustCompile(`^\.{0,2}/`)
	schemePattern = regexp.MustCompile(`^[[:alpha:]][\w+.-]*://`)

	// knownWords are those that cameras and servers make their paths of.
	knownWords = longest(`(?i)live|stream(s|ing)?|video|audio|media|cam(era)?|ch(n|annels?)?|track(id|s)?|profile|` +
		`main|sub|ext|high|low|[hs]d|av|preview|play(list)?|index|master|manifest|default|latest|current|(uni|multi)cast|` +
		`snap(shot)?|shot|image|img|picture|photo|still|capture|clip|feed|(real)?monitor|` +
		`api|isapi|axis|onvif|cgi|bin|http|rtsp|hls|dash|web|` +
		`h26[45]|hevc|m?jpe?g|mpe?g4?|png|mp4|mkv|mov|avi|flv|ts|m3u8|mpd|sdp|amp|smp|` +
		`(480|720|1080)p|\d{3,4}x\d{3,4}`)
	// What may stand between known words: too few digits for a PIN.
	filler = regexp.MustCompile(`^[._-]*(\d[._-]*){0,3}$`)
	// A name such as front_door, and what follows it.
	streamName = regexp.MustCompile(`^/\pL\p{Ll}{0,9}(?:[_-]\pL\p{Ll}{0,9})?([._-][^/]*)?/?$`)
	// A word that a secret follows.
	secretLabel = regexp.MustCompile(`^/(?i:admin|root|user(name)?|login|auth|token|key|secret|pass(word|wd)?|pwd?|psw)[_.-]`)

	// As in /user=admin_password=x_channel=1.
	underscoredKey    = regexp.MustCompile(`_([[:alpha:]]+=)`)
	harmlessParameter = regexp.MustCompile(`^(?i:` +
		`(channel|chn?|subtype|stream|streamid|monitor|fps|rate|res|resolution|width|height|quality)=(\d{1,4}(x\d{1,4})?|main|sub)(\.sdp)?|` +
		`(action|cam|camera|profile|streamprofile|src)=[\w.-]{1,32})$`)
)

func longest(pattern string) *regexp.Regexp {
	r := regexp.MustCompile(pattern)
	r.Longest()
	return r
}

// IsURL reports whether text is written as one, of any scheme or none.
func IsURL(text string) bool { return urlPattern.MatchString(text) && !pathPattern.MatchString(text) }

// Name returns the parts of a URL that are known to be harmless: its scheme and host, its path
// as far as that is known words, and the parameters that choose a stream. It is the only form
// in which a URL may be shown, and takes one that cannot be parsed too. Other text stays as it is.
func Name(text string) string {
	if !IsURL(text) {
		return text
	}
	text = strings.TrimSpace(text)
	scheme := schemePattern.FindString(text)
	p, err := split(text[len(scheme):])
	if err != nil || parameterInLogin.MatchString(p.login) { // so the host may be a part of a password
		return scheme + hidden
	}
	_, password, _ := strings.Cut(p.login, ":")
	tail, _, _ := strings.Cut(p.tail, "#")
	path, query, _ := strings.Cut(tail, "?")
	return scheme + p.host + harmlessPath(path, password) + harmlessQuery(parameters(path, query))
}

func harmlessPath(path, password string) string {
	segments := strings.Split(path, "/")
	first := slices.IndexFunc(segments, func(segment string) bool {
		return segment != "" && segment == password || !isKnown(segment) && !isStreamName(path)
	})
	if first < 0 {
		return path
	}
	return strings.Join(append(segments[:first], hidden), "/")
}

func isKnown(segment string) bool {
	return filler.MatchString(knownWords.ReplaceAllString(segment, ""))
}

// isStreamName reports whether a path is one short name, such as people give their streams.
func isStreamName(path string) bool {
	found := streamName.FindStringSubmatch(path)
	return found != nil && isKnown(found[1]) && !secretLabel.MatchString(path)
}

// parameters returns those of the query, or of the path if that has any. Each list is parted
// by its own separator alone, since any other sign may lie in a password.
func parameters(path, query string) []string {
	before, _, inPath := strings.Cut(path, "=")
	if !inPath {
		return strings.Split(query, "&")
	}
	list := path[strings.LastIndex(before, "/")+1:]
	if !strings.Contains(list, "&") {
		list = underscoredKey.ReplaceAllString(list, "&$1")
	}
	return strings.Split(list, "&")
}

func harmlessQuery(parameters []string) string {
	parameters = slices.DeleteFunc(parameters, func(p string) bool { return !harmlessParameter.MatchString(p) })
	if len(parameters) == 0 {
		return ""
	}
	return "?" + strings.Join(parameters, "&")
}
