// Package stream connects to network cameras over RTSP and HTTP, and gives what they
// send, still compressed. Each error is one line with the cause and the remedy, and
// holds no password.
package stream

import (
	"context"
	"fmt"
	"io"
	"sync"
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

// Codec is a kind of compression, by the name of FFmpeg's decoder for it.
type Codec string

// Pictures is the Codec of frames that are each a picture file, nearly always a JPEG.
// They need no FFmpeg.
const Pictures Codec = "pictures"

// maxBacklog bounds the bytes that wait for a decoder while no key frame comes.
const maxBacklog = 32 << 20

// Frame is one compressed picture.
type Frame struct {
	Data    []byte
	Time    time.Duration // by the stream's clock, or zero if it has none
	Dropped int           // how many frames were left out just before it
	key     bool          // it can be decoded without those before it
}

// Frames is a live stream of whole frames. It is read flat out. A reader that falls
// behind is moved on to the newest key frame, and after a loss it waits for one.
type Frames struct {
	Codec Codec
	closer

	mu      sync.Mutex
	backlog []Frame
	bytes   int
	intact  bool // nothing has been lost since the last key frame
	dropped int
	err     error
	changed chan struct{} // holds a token once there is something for Next
}

func newFrames(codec Codec, end context.CancelFunc) *Frames {
	return &Frames{Codec: codec, closer: closer(end), changed: make(chan struct{}, 1)}
}

func (f *Frames) update(change func()) {
	f.mu.Lock()
	change()
	f.mu.Unlock()
	select {
	case f.changed <- struct{}{}:
	default:
	}
}

func (f *Frames) add(frame Frame) {
	f.update(func() {
		if frame.key || f.bytes > maxBacklog {
			f.dropped += len(f.backlog)
			f.backlog, f.bytes, f.intact = nil, 0, frame.key
		}
		if !f.intact {
			f.dropped++
			return
		}
		f.backlog, f.bytes = append(f.backlog, frame), f.bytes+len(frame.Data)
	})
}

// lose notes that a part of the stream has not come.
func (f *Frames) lose() { f.update(func() { f.intact = false }) }

func (f *Frames) fail(err error) { f.update(func() { f.err = err }) }

// survive is deferred by whatever parses the camera's bytes, since a panic would end the process with its head driven.
func (f *Frames) survive() {
	if cause := recover(); cause != nil {
		f.fail(fmt.Errorf("the stream cannot be read (%v); try the camera's other stream", cause))
	}
}

// Next waits for a frame. It belongs to one goroutine.
func (f *Frames) Next(ctx context.Context) (Frame, error) {
	for {
		if frame, ready, err := f.take(); ready {
			return frame, err
		}
		select {
		case <-f.changed:
		case <-ctx.Done():
			return Frame{}, context.Cause(ctx)
		}
	}
}

func (f *Frames) take() (frame Frame, ready bool, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.backlog) == 0 {
		return Frame{}, f.err != nil, f.err
	}
	frame, f.backlog = f.backlog[0], f.backlog[1:]
	f.bytes -= len(frame.Data)
	frame.Dropped, f.dropped = f.dropped, 0
	return frame, true, nil
}
