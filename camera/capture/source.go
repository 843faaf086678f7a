// Package capture reads frames from pictures, folders, videos, USB cameras, network
// streams and a Raspberry Pi's camera module. Video other than MJPEG streams is decoded
// by the ffmpeg program, which must be on PATH.
//
// Each error about an input is one line that names the input, the cause and the
// remedy. The decoders themselves print nothing.
package capture

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/camera/rpicam"
)

// Opts says what to ask of a camera; streams and recordings heed only the last two
// fields, and a URL of single pictures FrameRate too. A zero field means the default.
type Opts struct {
	// Width and Height are in pixels, from 64 to 4096. The default width is 640, and
	// the default height follows it: 4:3 over USB, the sensor's shape for rpicam.
	// A camera gives the nearest size that it can.
	Width, Height int
	// FrameRate is from 1 to 240 frames a second. The default is 30, and 10 for a URL that is polled.
	FrameRate float64
	// Focus fixes rpicam's lens, at 0.05 m or more. The default is autofocus.
	Focus rpicam.Metres
	// Shutter fixes rpicam's exposure, from 10 µs to one frame's time. The default is automatic.
	Shutter time.Duration
	// Grey says that colour is not needed. It is then left out wherever that saves time.
	Grey bool
	// AllCores decodes a video file on every core. That is sooner done, but costs more.
	AllCores bool
}

// Check reports the first setting that is out of range. The ranges are the same
// for every camera.
func (o Opts) Check() error { return o.rpicam().Check() }

func (o Opts) rpicam() rpicam.Opts {
	return rpicam.Opts{Width: o.Width, Height: o.Height, FrameRate: o.FrameRate, Focus: o.Focus, Shutter: o.Shutter}
}

// Source is an open camera, stream or recording. It is a camera.Source.
type Source struct {
	name      string
	frames    camera.Source
	frameRate atomic.Value // a float64, which a reconnection may change
}

// Open opens a source with the default Opts.
func Open(ctx context.Context, source string) (*Source, error) { return Opts{}.Open(ctx, source) }

// Open opens a camera by number or /dev path, a Raspberry Pi's camera module as
// "rpicam", an rtsp(s):// or http(s):// URL, a video, a folder of frames or a picture
// file. A live source must give a frame to count as open. ctx covers the opening only.
func (o Opts) Open(ctx context.Context, source string) (*Source, error) {
	return o.open(ctx, source, livePatience)
}

func (o Opts) open(ctx context.Context, source string, patience time.Duration) (*Source, error) {
	if err := cmp.Or(ctx.Err(), o.Check()); err != nil {
		return nil, err
	}
	s := &Source{name: source}
	var err error
	switch {
	case source == "":
		return nil, errors.New("no source is named; give a camera number, rpicam, a URL, a video or a folder of frames")
	case source == "rpicam":
		err = s.openLive(ctx, patience, func(ctx context.Context) (link, error) { return rpicam.Open(ctx, o.rpicam()) })
	case isURL(source):
		err = o.openURL(ctx, s, source, patience)
	case isDevice(source):
		err = s.openLive(ctx, patience, func(context.Context) (link, error) { return o.connectDevice(source) })
	default:
		frames, err := o.openRecording(ctx, source)
		if err != nil {
			return nil, err // it comes with a name
		}
		s.play(frames)
	}
	if err != nil {
		return nil, named(s.name, err)
	}
	return s, nil
}

// Name returns the source as it was given, but of a URL only the parts that are known to be harmless.
func (s *Source) Name() string { return s.name }

// FrameRate returns the frames a second that a video or camera declares, or else 30.
func (s *Source) FrameRate() float64 {
	if rate, _ := s.frameRate.Load().(float64); rate >= 0.01 && rate <= 1000 {
		return rate
	}
	return 30
}

// Live reports whether the source is a camera or stream, which drops the frames
// that Next is too late for.
func (s *Source) Live() bool {
	_, live := s.frames.(*camera.Latest)
	return live
}

// Next returns a live source's newest frame, or a recording's next one and at
// last io.EOF. After a *camera.BadFrameError the next call goes on. A live source
// never ends: while it is silent or being reconnected, Next returns once a second
// with an error that wraps camera.ErrStalled, and may be called again.
func (s *Source) Next(ctx context.Context) (camera.Frame, error) {
	frame, err := s.frames.Next(ctx)
	if errors.Is(err, camera.ErrStalled) {
		err = named(s.name, err)
	}
	return frame, err
}

// Recycle implements camera.Recycler.
func (s *Source) Recycle(f camera.Frame) { camera.Recycle(s.frames, f) }

// Close frees the source. It is prompt, and safe to repeat, from any goroutine.
func (s *Source) Close() error { return s.frames.Close() }

// livePatience is how long a live source may be silent before it is given up on.
// An H.264 stream gives nothing before a key frame, which some cameras send every ten seconds.
const livePatience = 15 * time.Second

// link is one connection to a camera or stream.
type link interface {
	camera.Source
	FrameRate() float64 // 0 if it is not known
}

func (s *Source) openLive(ctx context.Context, patience time.Duration, connect func(context.Context) (link, error)) (err error) {
	s.frames, err = camera.OpenLive(ctx, func(ctx context.Context) (camera.Source, error) {
		l, err := connect(ctx)
		if err != nil {
			return nil, err
		}
		s.frameRate.Store(l.FrameRate())
		return l, nil
	}, patience)
	return err
}

// maxBadFrames in a row are no accident, and the cause is told.
const maxBadFrames = 30

// pictureDecoder decodes a camera's frames that are each a picture file, with its own size and format.
type pictureDecoder struct {
	grey bool
	bad  int // frames in a row
}

// decode may write to file. A damaged frame is a *camera.BadFrameError.
func (d *pictureDecoder) decode(file []byte) (camera.Frame, error) {
	if bytes.HasPrefix(file, []byte(jpegMagic)) {
		// Some cameras pad their frames, or leave out the end marker. The decoder tells if more is missing.
		file = append(bytes.TrimRight(file, "\x00"), 0xff, markerEnd)
	}
	pixels, h, err := readFirstPage(inMemory(file), d.grey)
	if err == nil {
		d.bad = 0
		return toFrame(pixels, h.transparency, h.orientation), nil
	}
	d.bad++
	if d.bad < maxBadFrames {
		return camera.Frame{}, &camera.BadFrameError{Err: err}
	}
	cause, _, _ := strings.Cut(err.Error(), ";") // the remedy is for a file
	return camera.Frame{}, fmt.Errorf("no frame can be read (%s); check the cable or network, and lower the camera's resolution", cause)
}
