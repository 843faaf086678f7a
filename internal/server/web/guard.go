package web

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// safeHeaders keep a page to its own files, and other sites from embedding any reply.
var safeHeaders = map[string]string{
	"Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
	"Cross-Origin-Resource-Policy": "same-origin",
	"X-Content-Type-Options":       "nosniff",
	"Referrer-Policy":              "same-origin",
	"Cache-Control":                "no-store",
}

// Guard keeps out other sites that are open in a user's browser and, if it has a
// token, whoever lacks that.
type Guard struct {
	// Token may be empty only for a Listener that is Local.
	Token string
}

// Public guards files that tell nothing of the rig. Another site may link to them.
func (g Guard) Public(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range safeHeaders {
			w.Header().Set(name, value)
		}
		// Any site can point its own name at 127.0.0.1. It cannot come by a token that way.
		if g.Token == "" && !namesLoopback(r.Host) {
			Refuse(w, http.StatusForbidden, "this port answers only to localhost and 127.0.0.1")
			return
		}
		next.ServeHTTP(w, r)
	})
}

// Private guards everything else.
func (g Guard) Private(next http.Handler) http.Handler {
	return g.Public(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case fromAnotherSite(r):
			Refuse(w, http.StatusForbidden, "requests from other sites are refused")
		case g.Token != "" && !g.admits(r):
			w.Header().Set("WWW-Authenticate", "Bearer")
			Refuse(w, http.StatusUnauthorized, "the token is missing or wrong; send it as Authorization: Bearer TOKEN, or as ?token=TOKEN")
		default:
			next.ServeHTTP(w, r)
		}
	}))
}

func namesLoopback(hostAndPort string) bool {
	host := (&url.URL{Host: hostAndPort}).Hostname()
	ip, _ := netip.ParseAddr(host)
	return ip.IsLoopback() || strings.EqualFold(host, "localhost")
}

// fromAnotherSite goes by headers that a page cannot forge. Reading counts too,
// unlike in http.CrossOriginProtection, and so does another port of this host.
func fromAnotherSite(r *http.Request) bool {
	if site := r.Header.Get("Sec-Fetch-Site"); site != "" && site != "same-origin" && site != "none" {
		return true
	}
	origin := r.Header.Get("Origin")
	return origin != "" && origin != "http://"+r.Host && origin != "https://"+r.Host
}

func (g Guard) admits(r *http.Request) bool {
	given, ok := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	if !ok {
		given = r.URL.Query().Get("token")
	}
	// Digests, so that not even the length shows in the time taken.
	got, want := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(g.Token))
	return subtle.ConstantTimeCompare(got[:], want[:]) == 1
}

// Reply answers with a value as JSON.
func Reply(w http.ResponseWriter, code int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(value) // fails only if the client has gone
}

// Refuse answers with an error's cause.
func Refuse(w http.ResponseWriter, code int, cause string) {
	Reply(w, code, map[string]string{"error": cause})
}

// wellFormed tokens need no escaping in a URL, and are too long to guess.
var wellFormed = regexp.MustCompile(`^[\w-]{16,256}$`)

// Token returns the token in a file that only its owner can read, which the first call makes.
func Token(path string) (string, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = makeToken(path); err == nil {
			info, err = os.Stat(path)
		}
	}
	if err != nil {
		return "", fmt.Errorf("cannot keep a token: %w", err)
	}
	if info.Mode().Perm()&0o077 != 0 {
		return "", fmt.Errorf("other users can read the token in %s; delete the file to get a new one, or chmod 600 it", path)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return "", fmt.Errorf("cannot read the token: %w", err)
	}
	if token := strings.TrimSpace(string(text)); wellFormed.MatchString(token) {
		return token, nil
	}
	return "", fmt.Errorf("%s must hold 16 to 256 letters, digits, - or _; delete it to get a new token", path)
}

// makeToken links a finished file into place, so that programs that start together agree.
func makeToken(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".token") // with mode 0600
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = fmt.Fprintln(draft, rand.Text())
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Link(draft.Name(), path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
