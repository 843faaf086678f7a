// Package stream connects to network cameras over RTSP and HTTP, and gives what they
// send, still compressed. Each error is one line with the cause and the remedy, and
// holds no password.
package stream

import (
	"context"
	"io"
	"time"
)

// Stream is one connection: a *Frames, *Container, *File or Playlist.
// Closing it ends any read, and is safe to repeat.
type Stream interface{ io.Closer }

// Container is a live stream whose frames have yet to be found, such as MPEG-TS or FLV.
type Container struct{ io.ReadCloser }

// File is a video file on a web server.
type File struct {
	io.ReadCloser
	Size      int64 // or -1 if the server does not say
	Extension string
}

// Playlist is an HLS or DASH stream.
type Playlist struct {
	io.Closer
	URL   string // on loopback, with a password of its own, until it is closed
	Ended bool   // it is not live
}

// Open connects. A URL that gives one picture is asked again at each pollEvery. ctx covers the opening only.
func Open(ctx context.Context, a Address, pollEvery time.Duration) (s Stream, err error) {
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	detach := context.AfterFunc(ctx, end)
	if a.isRTSP() {
		s, err = openRTSP(life, end, a)
	} else {
		s, err = openHTTP(life, end, a, pollEvery)
	}
	if !detach() {
		err = context.Cause(ctx)
	}
	if err != nil {
		end()
		return nil, err
	}
	return s, nil
}

// closer ends a connection, by ending its context.
type closer context.CancelFunc

func (c closer) Close() error {
	c()
	return nil
}

// body is a connection's bytes, whose errors are in the user's words.
type body struct {
	from io.Reader
	closer
	end error // what stands for io.EOF
}

func (b body) Read(p []byte) (int, error) {
	n, err := b.from.Read(p)
	switch {
	case err == io.EOF:
		err = b.end
	case err != nil:
		err = ErrLost
	}
	return n, err
}
