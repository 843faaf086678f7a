package stream

import (
	"encoding/base64"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/icholy/digest"
)

// login answers a camera's challenges, which are the same in RTSP and HTTP. Nothing is
// sent before one has come, so a camera that takes a digest never gets the password itself.
type login struct {
	address Address

	mu     sync.Mutex
	digest *digest.Challenge
	uses   int
	basic  bool
}

// isFor reports whether a redirection has kept to the camera, and to encryption.
func (l *login) isFor(scheme, hostname string) bool {
	own := l.address.url
	return l.address.user != nil && strings.EqualFold(hostname, own.Hostname()) && (scheme == own.Scheme || strings.HasSuffix(scheme, "s"))
}

// challenge takes the WWW-Authenticate headers of a refusal.
func (l *login) challenge(headers []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.digest, _ = digest.FindChallenge(http.Header{"Www-Authenticate": headers}) // nil if there is none that can be met
	l.uses = 0
	l.basic = len(headers) == 0 || slices.ContainsFunc(headers, func(h string) bool { return strings.Contains(strings.ToLower(h), "basic") })
}

// authorization returns that header for a request, or "".
func (l *login) authorization(method, uri string) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	user := l.address.user.Username()
	password, _ := l.address.user.Password()
	if l.digest != nil {
		l.uses++
		if answer, err := digest.Digest(l.digest, digest.Options{Method: method, URI: uri, Count: l.uses, Username: user, Password: password}); err == nil {
			return answer.String()
		}
	}
	if l.basic {
		return "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))
	}
	return ""
}
