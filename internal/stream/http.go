package stream

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/cookiejar"
	"path"
	"slices"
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
		Proxy: http.ProxyFromEnvironment, DialContext: dialer.DialContext, DialTLSContext: dialTLS, DisableCompression: true,
	}}
	c.client.Transport = c
	c.client.Jar, _ = cookiejar.New(nil) // which never fails
	context.AfterFunc(life, c.transport.CloseIdleConnections)

	r, err := c.get(life)
	if err != nil {
		return nil, err
	}
	switch r.holds() {
	case holdsNothing:
		return nil, errors.New("the camera answers but sends nothing; check the path, and close other viewers")
	case holdsPictures:
		frames := newFrames(Pictures, end)
		go func() { frames.fail(c.play(life, r, frames, pollEvery)) }()
		return frames, nil
	case holdsFile:
		return &File{body{r.content, closer(end), io.EOF}, r.ContentLength, r.extension()}, nil
	case holdsPlaylist:
		end()
		playlist := *r.Request.URL
		if c.isFor(playlist.Scheme, playlist.Hostname()) {
			playlist.User = a.user
		}
		return Playlist(playlist.String()), nil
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
		c.challenge(response.Header.Values("WWW-Authenticate"))
		request = request.Clone(request.Context())
	}
}

func (c *webCamera) get(ctx context.Context) (reply, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.address.url.String(), nil)
	if err != nil {
		return reply{}, errHost
	}
	response, err := c.client.Do(request)
	if err != nil {
		return reply{}, explain(err, strings.ToUpper(c.address.url.Scheme))
	}
	if response.StatusCode != http.StatusOK {
		return reply{}, errors.Join(refusal(response.StatusCode, c.address), response.Body.Close())
	}
	return reply{response, bufio.NewReaderSize(response.Body, 1<<16)}, nil
}

// play passes on the pictures of a reply. For as long as each reply has just one, it asks again.
func (c *webCamera) play(ctx context.Context, r reply, to *Frames, pollEvery time.Duration) error {
	for due := time.Tick(pollEvery); ; {
		count, err := r.passPictures(to)
		_ = r.Body.Close() // it was only read
		switch {
		case errors.Is(err, errHugePicture):
			return err
		case count != 1 || !errors.Is(err, io.EOF):
			return ErrLost
		}
		select {
		case <-due:
		case <-ctx.Done():
			return ErrLost
		}
		if r, err = c.get(ctx); err != nil {
			return err
		}
	}
}

// reply is an answer with status 200.
type reply struct {
	*http.Response
	content *bufio.Reader
}

type holding int

const (
	holdsContainer holding = iota
	holdsPictures
	holdsFile
	holdsPlaylist
	holdsText
	holdsNothing
)

func (r reply) extension() string { return strings.ToLower(path.Ext(r.Request.URL.Path)) }

func (r reply) declares(kind string) bool {
	return strings.Contains(strings.ToLower(r.Header.Get("Content-Type")), kind)
}

// head returns the first bytes, or as many as there are.
func (r reply) head(n int) []byte {
	head, _ := r.content.Peek(n) // the next read meets the same error
	return head
}

// sniff returns the type that the first bytes show.
func (r reply) sniff() string { return http.DetectContentType(r.head(32)) }

// holds goes by the first bytes where it can, since cameras declare what they like.
func (r reply) holds() holding {
	head := bytes.TrimLeft(r.head(32), "\ufeff\r\n ")
	switch {
	case len(head) == 0:
		return holdsNothing
	case r.declares("multipart/"), bytes.HasPrefix(head, []byte("--")):
		return holdsPictures
	case bytes.HasPrefix(head, []byte("#EXTM3U")), r.declares("dash+xml"), r.extension() == ".mpd":
		return holdsPlaylist
	case strings.HasPrefix(r.sniff(), "image/") && !(r.isFinite() && slices.Contains([]string{".mjpg", ".mjpeg", ".gif"}, r.extension())):
		return holdsPictures
	case strings.HasPrefix(r.sniff(), "text/") && (r.declares("text/") || r.declares("json") || r.declares("xml")):
		return holdsText
	case r.isFinite():
		return holdsFile
	case bytes.Contains(head, []byte("ftyp")) && !bytes.Contains(r.head(4096), []byte("mvex")): // only an MP4 in fragments can be live
		return holdsFile
	}
	return holdsContainer
}

// isFinite allows for cameras that give a live stream a huge length.
func (r reply) isFinite() bool {
	const surelyTrue = 1 << 26
	stored := r.Header.Get("Last-Modified") != "" || r.Header.Get("ETag") != "" || r.Header.Get("Accept-Ranges") == "bytes"
	return r.ContentLength > 0 && (stored || r.ContentLength < surelyTrue)
}

// passPictures reads to the end, which is io.EOF.
func (r reply) passPictures(to *Frames) (count int, err error) {
	if kind := r.sniff(); strings.HasPrefix(kind, "image/") && (kind != "image/jpeg" || r.isFinite()) {
		file, err := io.ReadAll(io.LimitReader(r.content, maxPicture))
		if err != nil {
			return 0, err
		}
		to.add(Frame{Data: file, key: true})
		return 1, io.EOF
	}
	for pictures := (splitter{from: r.content}); ; count++ {
		frame, err := pictures.next()
		if err != nil {
			return count, err
		}
		to.add(frame)
	}
}
