package stream

import (
	"regexp"
	"slices"
	"strings"
)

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
