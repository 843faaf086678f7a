package stream

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"time"
)

// webCamera is a camera's web server.
type webCamera struct {
	login
	client    http.Client
	transport http.Transport
}

func openHTTP(life context.Context, end context.CancelFunc, a Address, pollEvery time.Duration) (Stream, error) {
	c := &webCamera{address: a, transport: http.Transport{
		Proxy: http.ProxyFromEnvironment, DialContext: tidying(dialer.DialContext), DialTLSContext: tidying(dialTLS), DisableCompression: true,
	}}
	c.client.Transport = c
	c.client.Jar, _ = cookiejar.New(nil) // which never fails
	context.AfterFunc(life, c.transport.CloseIdleConnections)

	r, err := c.get(life, a.url)
	if err != nil {
		return nil, err
	}
	switch r.holds() {
	case holdsNothing:
		return nil, errors.New("the camera answers but sends nothing; check the path, and close other viewers")
	case holdsPictures:
		frames := newFrames(Pictures, end)
		go func() {
			defer frames.survive()
			frames.fail(c.play(life, r, frames, pollEvery))
		}()
		return frames, nil
	case holdsFile:
		return &File{body{r.content, closer(end), io.EOF}, r.ContentLength, r.extension()}, nil
	case holdsPlaylist:
		relayed, err := c.relay(life, *r.Request.URL)
		if err != nil {
			return nil, err
		}
		return Playlist{closer(end), relayed, c.hasEnded(life, r)}, nil
	case holdsText:
		return nil, errors.New("it gives a web page or text, not video; look the stream's path up in the camera's manual")
	}
	return &Container{body{r.content, closer(end), ErrLost}}, nil
}

// RoundTrip adds the login to each request, redirected ones included.
func (c *webCamera) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Del("Referer") // the last URL, which may hold a password
	if !c.isFor(request.URL.Scheme, request.URL.Hostname()) {
		return c.transport.RoundTrip(request)
	}
	for challenged := false; ; challenged = true {
		if answer := c.authorization(request.Method, request.URL.RequestURI()); answer != "" {
			request.Header.Set("Authorization", answer)
		}
		response, err := c.transport.RoundTrip(request)
		if err != nil || response.StatusCode != http.StatusUnauthorized || challenged {
			return response, err
		}
		_ = response.Body.Close() // unread
		c.challenged(response.Header.Values("WWW-Authenticate"))
		request = request.Clone(request.Context())
	}
}

func (c *webCamera) get(ctx context.Context, target *url.URL) (reply, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return reply{}, errHost
	}
	response, err := c.client.Do(request)
	if err != nil {
		return reply{}, explain(err, strings.ToUpper(c.address.url.Scheme))
	}
	if response.StatusCode/100 != 2 {
		return reply{}, errors.Join(c.refusal(response.StatusCode), response.Body.Close())
	}
	return newReply(response), nil
}

// play passes on the pictures of a reply, and polls if there was just one.
func (c *webCamera) play(ctx context.Context, r reply, to *Frames, pollEvery time.Duration) error {
	switch count, err := r.passPictures(to); {
	case errors.Is(err, errHugePicture):
		return err
	case count != 1 || !errors.Is(err, io.EOF):
		return ErrLost
	}
	const mostFailures = 3 // in a row: a small camera is busy now and then
	var err error
	for failures, due := 0, time.Tick(pollEvery); failures < mostFailures; {
		select {
		case <-due:
		case <-ctx.Done():
			return ErrLost
		}
		failures++
		if r, err = c.get(ctx, c.address.url); err != nil {
			continue
		}
		if count, _ := r.passPictures(to); count > 0 {
			failures = 0
		}
	}
	return cmp.Or(err, ErrLost)
}

var (
	endedPlaylist = regexp.MustCompile(`#EXT-X-ENDLIST|<MPD[^>]*type="static"`)
	firstVariant  = regexp.MustCompile(`#EXT-X-STREAM-INF.*\s+(\S+)`)
)

// hasEnded reports whether a playlist, or the first of those that it offers, is of a finished video.
func (c *webCamera) hasEnded(ctx context.Context, r reply) bool {
	text := r.text()
	if variant := firstVariant.FindStringSubmatch(text); variant != nil {
		target, err := r.Request.URL.Parse(variant[1])
		if err != nil {
			return false
		}
		if r, err = c.get(ctx, target); err != nil {
			return false
		}
		text = r.text()
	}
	return endedPlaylist.MatchString(text)
}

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
