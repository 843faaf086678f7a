package ffmpeg

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"

	"example.org/saccade/camera"
	"example.org/saccade/internal/child"
	"example.org/saccade/internal/opencv"
)

// The ways in which an input can give no frame at all.
var (
	ErrUnrecognised = errors.New("not a video, or a damaged one")
	ErrNoVideo      = errors.New("it has no picture, only sound or data")
	ErrCodec        = errors.New("its codec is unknown to ffmpeg")
)

// Opts says what is wanted of a Decoder.
type Opts struct {
	// Grey leaves the colour out.
	Grey bool
	// CheckSize refuses a frame before its memory is taken.
	CheckSize func(width, height int) error
}

// Decoder gives each frame of an input upright, at its own size. It is a camera.Source
// and a camera.Recycler, and belongs to one goroutine.
type Decoder struct {
	opts    Opts
	secret  bool
	program *child.Producer
	log     logReader
	fed     chan error // why the input ended

	layout  layout
	reading bool   // the pixels of layout
	pixels  []byte // what has come of them, which a cancelled read must not lose
	frames  uint64
	ended   error
}

// Decode starts the program.
func Decode(in Input, o Opts) (*Decoder, error) {
	// Planes of 4:2:0 pass untouched. Without a scale of our own, a change of format in
	// mid-stream would be converted after showinfo had described it.
	filters := "scale,format=yuv420p|yuvj420p,settb=AVTB,showinfo=checksum=0"
	if o.Grey {
		filters += ",extractplanes=y"
	}
	cmd, err := command("info", in.args, []string{
		"-max_error_rate", "1", "-map", "0:V:0", "-map_metadata", "-1", "-map_chapters", "-1", "-noautoscale", "-vf", filters,
		"-threads", "1", "-flush_packets", "1", "-avioflags", "direct", "-f", "rawvideo", "pipe:",
	})
	if err != nil {
		return nil, err
	}
	d := &Decoder{opts: o, secret: in.secret, log: logReader{layouts: make(chan layout, 1)}, fed: make(chan error, 1)}
	if err := d.start(cmd, in.feed); err != nil {
		return nil, fmt.Errorf("cannot run ffmpeg (%w); install it again", err)
	}
	return d, nil
}

func (d *Decoder) start(cmd *exec.Cmd, feed func(io.Writer) error) error {
	log, stderr, err := os.Pipe()
	if err != nil {
		return err
	}
	defer stderr.Close()
	cmd.Stderr = stderr
	go func() {
		defer log.Close()
		d.log.read(log)
	}()
	if feed != nil {
		stdin, err := cmd.StdinPipe()
		if err != nil {
			return err
		}
		go func() {
			defer stdin.Close()
			d.fed <- feed(&stopsQuietly{stdin})
		}()
	}
	d.program, err = child.Produce(cmd)
	return err
}

// errStopped ends a feed because the program has gone, which has its own cause.
var errStopped = errors.New("ffmpeg reads no more")

type stopsQuietly struct{ pipe io.Writer }

func (s *stopsQuietly) Write(p []byte) (int, error) {
	n, err := s.pipe.Write(p)
	if err != nil {
		return n, errStopped
	}
	return n, nil
}

// Next returns the next frame, which is full-range, and at last io.EOF or the input's own error.
func (d *Decoder) Next(ctx context.Context) (camera.Frame, error) {
	if d.ended == nil && !d.reading {
		select {
		case <-ctx.Done():
			return camera.Frame{}, context.Cause(ctx)
		case layout, more := <-d.log.layouts:
			if !more {
				d.ended = d.outcome()
			} else {
				d.ended = d.expect(layout)
			}
		}
	}
	if d.ended != nil {
		return camera.Frame{}, d.ended
	}
	var err error
	if d.pixels, err = d.program.Fill(ctx, d.pixels); errors.Is(err, io.EOF) {
		d.ended = d.outcome()
		err = d.ended
	}
	if err != nil {
		return camera.Frame{}, err
	}
	return d.finish(), nil
}

func (d *Decoder) expect(l layout) error {
	if l.width < 1 || l.height < 1 {
		return errRelease
	}
	if err := d.opts.CheckSize(l.width, l.height); err != nil {
		return err
	}
	size := l.width * l.height
	if !d.opts.Grey {
		size += 2 * ((l.width + 1) / 2) * ((l.height + 1) / 2)
	}
	if cap(d.pixels) != size {
		d.pixels = make([]byte, 0, size)
	}
	d.layout, d.reading = l, true
	return nil
}

func (d *Decoder) finish() camera.Frame {
	l := d.layout
	if !l.fullRange { // here, because the program's scaler takes as long over this as over decoding
		opencv.Stretch(d.pixels[:l.width*l.height], 16, 0, 255.0/219)
		opencv.Stretch(d.pixels[l.width*l.height:], 128, 128, 255.0/224)
	}
	f := camera.Frame{Format: camera.Grey, Width: l.width, Height: l.height, Planes: [3]camera.Plane{{Pix: d.pixels, Stride: l.width}}}
	if !d.opts.Grey {
		f = camera.FromYUV420(d.pixels, l.width, l.height)
	}
	f.Seq, f.Time, f.PixelAspect = d.frames, l.time, l.pixelAspect
	d.frames++
	d.pixels, d.reading = nil, false
	return f
}

// outcome says why the output has ended.
func (d *Decoder) outcome() error {
	for range d.log.layouts { // to the end of the log
	}
	<-d.program.Exited()
	state := d.program.Stop(0)
	d.layout.damage = d.log.next.damage
	select {
	case err := <-d.fed:
		if err != nil && !errors.Is(err, errStopped) {
			return err
		}
	default:
	}
	switch {
	case d.log.cause != nil:
		return d.log.cause
	case d.frames == 0 && state.Exited():
		return ErrUnrecognised
	case state.Success():
		return io.EOF
	}
	said := ""
	if d.log.lastComplaint != "" && !d.secret {
		said = " (it said " + strconv.Quote(d.log.lastComplaint) + ")"
	}
	return fmt.Errorf("the decoder ended with %v%s; try again, or with a newer ffmpeg", state, said)
}

// FrameRate returns the frames a second that the input declares, or 0, as of the last frame.
func (d *Decoder) FrameRate() float64 { return d.layout.frameRate }

// Damage returns all that the program had met by the last frame, or by the end.
func (d *Decoder) Damage() Damage { return d.layout.damage }

// Recycle implements camera.Recycler.
func (d *Decoder) Recycle(f camera.Frame) {
	if d.pixels == nil {
		d.pixels = f.Planes[0].Pix[:0]
	}
}

// Close kills the program, and returns once it has gone. It is safe to repeat.
func (d *Decoder) Close() error {
	d.program.Stop(0)
	for range d.log.layouts { // or the log's reader would wait for ever
	}
	return nil
}
