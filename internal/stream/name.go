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

	plainSegment = regexp.MustCompile(`^([\pL\d. _-]|%20)*$`)
	// A word that a password follows, a UUID, or a run too long to be a word.
	secretSegment = regexp.MustCompile(`^(?i:admin|root|user(name)?|login|auth|token|key|secret|pass(word|wd)?|pwd?|psw)([_.-]|$)|` +
		`[[:xdigit:]]{4}-[[:xdigit:]]{12}|[[:alnum:]]{16}`)
	// As in /user=admin_password=x_channel=1.
	underscoredKey    = regexp.MustCompile(`_([[:alpha:]]+=)`)
	harmlessParameter = regexp.MustCompile(`^(?i:` +
		`(channel|chn?|subtype|stream|streamid|monitor|fps|rate|res|resolution|width|height|quality)=(\d{1,4}(x\d{1,4})?|main|sub)(\.sdp)?|` +
		`(action|cam|camera|profile|streamprofile|src)=[\w.-]{1,32})$`)
)

// IsURL reports whether text is written as one, of any scheme or none.
func IsURL(text string) bool { return urlPattern.MatchString(text) && !pathPattern.MatchString(text) }

// Name returns the parts of a URL that are known to be harmless: its scheme and host, its path
// as far as that is plain words, and the parameters that choose a stream. It is the only form
// in which a URL may be shown, and takes one that cannot be parsed too. Other text stays as it is.
func Name(text string) string {
	if !IsURL(text) {
		return text
	}
	text = strings.TrimSpace(text)
	scheme := schemePattern.FindString(text)
	login, host, tail, err := split(text[len(scheme):])
	if err != nil || parameterInLogin.MatchString(login) { // so the host may be a part of a password
		return scheme + hidden
	}
	_, password, _ := strings.Cut(login, ":")
	tail, _, _ = strings.Cut(tail, "#")
	path, query, _ := strings.Cut(tail, "?")
	return scheme + host + plainPath(path, password) + harmlessParameters(underscoredKey.ReplaceAllString(path, "&$1")+"&"+query)
}

func plainPath(path, password string) string {
	segments := strings.Split(path, "/")
	first := slices.IndexFunc(segments, func(segment string) bool {
		return !plainSegment.MatchString(segment) || secretSegment.MatchString(segment) || segment != "" && segment == password
	})
	if first < 0 {
		return path
	}
	return strings.Join(append(segments[:first], hidden), "/")
}

func harmlessParameters(text string) string {
	parameters := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("/&;", r) })
	if parameters = slices.DeleteFunc(parameters, func(p string) bool { return !harmlessParameter.MatchString(p) }); len(parameters) == 0 {
		return ""
	}
	return "?" + strings.Join(parameters, "&")
}
