package stream

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
)

// relay serves a playlist's host on loopback for as long as life lasts, and returns the playlist's URL
// there. FFmpeg fetches a playlist's parts itself, and would give the login to a host with any certificate.
func (c *webCamera) relay(life context.Context, playlist url.URL) (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", fmt.Errorf("the playlist cannot be passed to its decoder (%w); check that this computer's loopback is up", err)
	}
	client, quiet := c.client, log.New(io.Discard, "", 0)
	// The decoder must see a redirection, since the paths in a playlist start from where that leads.
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	proxy := &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(&url.URL{Scheme: playlist.Scheme, Host: playlist.Host})
			r.Out.URL.RawQuery, r.Out.RequestURI = r.In.URL.RawQuery, ""
			r.Out.Header.Del("Authorization")
			r.Out.Header.Del("Cookie") // the client has its own
		},
		Transport: roundTripFunc(client.Do), ErrorLog: quiet,
	}
	token := rand.Text() // or any user of this computer could watch
	server := &http.Server{ErrorLog: quiet, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, given, _ := r.BasicAuth(); subtle.ConstantTimeCompare([]byte(given), []byte(token)) != 1 {
			w.Header().Set("WWW-Authenticate", `Basic realm="relay"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		proxy.ServeHTTP(w, r)
	})}
	go func() { _ = server.Serve(listener) }() // until it is closed
	context.AfterFunc(life, func() { _ = server.Close() })

	local := playlist
	local.Scheme, local.Host, local.User = "http", listener.Addr().String(), url.UserPassword("decoder", token)
	return local.String(), nil
}

type roundTripFunc func(*http.Request) (*http.Response, error)

func (f roundTripFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }
