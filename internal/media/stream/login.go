package stream

import (
	"crypto/md5"
	"crypto/rand"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"net/http"
	"regexp"
	"strings"
	"sync"
)

var (
	// Patterns, because cameras leave out commas and quotes, and put several challenges in one header.
	challengePart = regexp.MustCompile(`([\w-]+)(?:=(?:"([^"]*)"|([^,\s]*)))?`)
	offersAuth    = regexp.MustCompile(`(^|[ ,])auth($|[ ,])`)

	hashes = map[string]func() hash.Hash{"": md5.New, "MD5": md5.New, "SHA-256": sha256.New, "SHA-512-256": sha512.New512_256}
)

// challenge is a scheme's parameters, and under "scheme" its name in lower case.
type challenge map[string]string

func parseChallenges(headers []string) (all []challenge) {
	for _, part := range challengePart.FindAllStringSubmatch(strings.Join(headers, ","), -1) {
		name := strings.ToLower(part[1])
		if name == "digest" || name == "basic" || all == nil {
			all = append(all, challenge{"scheme": name})
		} else {
			all[len(all)-1][name] = part[2] + part[3]
		}
	}
	return all
}

// algorithm returns a digest's hash, or nil for an unknown one.
func (c challenge) algorithm() (_ func() hash.Hash, perSession bool) {
	name, perSession := strings.CutSuffix(strings.ToUpper(c["algorithm"]), "-SESS")
	return hashes[name], perSession
}

// login answers a camera's challenges, which are the same in RTSP and HTTP. Nothing is
// sent before one has come, so a camera that takes a digest never gets the password itself.
type login struct {
	address Address

	mu     sync.Mutex
	chosen challenge
	uses   int
}

// isFor reports whether a redirection has kept to the camera, and to encryption.
func (l *login) isFor(scheme, hostname string) bool {
	own := l.address.url
	return l.address.user != nil && strings.EqualFold(hostname, own.Hostname()) && (scheme == own.Scheme || strings.HasSuffix(scheme, "s"))
}

// challenged takes the WWW-Authenticate headers of a refusal. It prefers the first digest that it knows.
func (l *login) challenged(headers []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.chosen, l.uses = nil, 0
	if len(headers) == 0 {
		headers = []string{"Basic"}
	}
	for _, c := range parseChallenges(headers) {
		if newHash, _ := c.algorithm(); c["scheme"] == "digest" && newHash != nil {
			l.chosen = c
			return
		} else if c["scheme"] == "basic" {
			l.chosen = c
		}
	}
}

// authorization returns that header for a request, or "".
func (l *login) authorization(method, uri string) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	user := l.address.user.Username()
	password, _ := l.address.user.Password()
	switch l.chosen["scheme"] {
	case "basic":
		return "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))
	case "digest":
		l.uses++
		return l.chosen.digest(user, password, method, uri, l.uses)
	}
	return ""
}

// digest follows RFC 7616, and RFC 2069 where the camera offers no qop.
func (c challenge) digest(user, password, method, uri string, use int) string {
	newHash, perSession := c.algorithm()
	sum := func(parts ...string) string {
		h := newHash()
		h.Write([]byte(strings.Join(parts, ":")))
		return hex.EncodeToString(h.Sum(nil))
	}
	nonce, ownNonce, count := c["nonce"], rand.Text(), fmt.Sprintf("%08x", use)
	who, what := sum(user, c["realm"], password), sum(method, uri)
	if perSession {
		who = sum(who, nonce, ownNonce)
	}
	header := fmt.Sprintf(`Digest username=%q, realm="%s", nonce="%s", uri="%s"`, user, c["realm"], nonce, uri)
	if offersAuth.MatchString(c["qop"]) {
		header += fmt.Sprintf(`, response="%s", qop=auth, nc=%s, cnonce="%s"`, sum(who, nonce, count, ownNonce, "auth", what), count, ownNonce)
	} else {
		header += fmt.Sprintf(`, response="%s"`, sum(who, nonce, what))
	}
	if c["algorithm"] != "" {
		header += ", algorithm=" + c["algorithm"]
	}
	if opaque, given := c["opaque"]; given {
		header += `, opaque="` + opaque + `"`
	}
	return header
}

// refusal explains a status, which RTSP numbers as HTTP does.
func (l *login) refusal(status int) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	const notEnoughBandwidth = 453
	switch a := l.address; {
	case status == http.StatusUnauthorized && a.user == nil:
		return fmt.Errorf("the camera asks for a login; give it as %s://USER:PASSWORD@%s/…", a.url.Scheme, a.url.Host)
	case status == http.StatusUnauthorized && l.chosen == nil:
		return errors.New("the login was not sent, since it is asked for by another host or in an unknown way; give the final URL, or set the camera to digest logins")
	case status == http.StatusUnauthorized:
		return errors.New("the user name or password is wrong; check them in the camera's own settings")
	case status == http.StatusForbidden:
		return errors.New("the camera forbids it (status 403); check the password, and that this user may watch")
	case status == http.StatusNotFound, status == http.StatusBadRequest:
		return fmt.Errorf("there is no stream at that path (status %d); look the path up in the camera's manual", status)
	case status == http.StatusServiceUnavailable, status == http.StatusTooManyRequests, status == notEnoughBandwidth:
		return fmt.Errorf("the camera is busy (status %d); close other viewers, or try again later", status)
	}
	return fmt.Errorf("the camera refuses with status %d; check the path and the camera's own settings", status)
}
