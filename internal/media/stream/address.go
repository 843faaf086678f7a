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
