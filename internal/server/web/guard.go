package web

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"net/http"
	"net/netip"
	"net/url"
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
