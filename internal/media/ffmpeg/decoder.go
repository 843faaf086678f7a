package ffmpeg

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/internal/native/opencv"
	"example.org/saccade/internal/process/child"
)

// The ways in which an input can give no frame at all.
var (
	ErrUnrecognised = errors.New("not a video, or a damaged one")
	ErrNoVideo      = errors.New("it has no picture, only sound or data")
	ErrCodec        = errors.New("its codec is unknown to ffmpeg")
)

// Opts says what is wanted of a Decoder.
type Opts struct {
	// Grey leaves the colour out, and gives the luma of the video's own matrix.
	Grey bool
	// AllCores decodes several frames at once. That is sooner done, but costs a fifth
	// more, and each core beyond the first holds the picture back by a frame.
	AllCores bool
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

	layout layout
	pixels []byte // what has come of the next frame, which a cancelled read must not lose
	frames uint64
	ended  error
}

// Decode starts the program.
func Decode(in Input, o Opts) (*Decoder, error) {
	// Planes of 4:2:0, and MJPEG's 4:2:2, pass untouched: converting takes as long as decoding. Without
	// a scale of our own, a change of format in mid-stream would be converted after showinfo had described it.
	filters := "scale,format=yuv420p|yuvj420p|yuvj422p,settb=AVTB,showinfo=checksum=0"
	if o.Grey {
		filters += ",extractplanes=y"
	}
	reading := []string{"-fpsprobesize", "0"} // or twenty frames would be gathered to measure their rate
	if !o.AllCores {
		reading = append(reading, "-threads", "1")
	}
	cmd, err := command("info", append(reading, in.args...), []string{
		"-max_error_rate", "1", "-map", "0:V:0", "-map_metadata", "-1", "-map_chapters", "-1", "-noautoscale", "-vf", filters,
		"-threads", "1", "-flush_packets", "1", "-avioflags", "direct", "-f", "rawvideo", "pipe:",
	})
	if err != nil {
		return nil, err
	}
	cmd.Env = append(cmd.Environ(), in.env...)
	d := &Decoder{opts: o, secret: in.secret, fed: make(chan error, 1)}
	if err := d.start(cmd, in.feed); err != nil {
		return nil, fmt.Errorf("cannot run ffmpeg (%w); install it again", err)
	}
	return d, nil
}

func (d *Decoder) start(cmd *exec.Cmd, feed func(io.Writer) error) (err error) {
	if feed != nil {
		stdin, err := cmd.StdinPipe()
		if err != nil {
			return err
		}
		go func() {
			defer stdin.Close()
			d.fed <- feed(stdin)
		}()
	}
	d.program, err = child.Produce(cmd, &child.Lines{Each: d.log.read})
	return err
}

// Next returns the next frame, which is full-range BT.601, and at last io.EOF or the input's own error.
func (d *Decoder) Next(ctx context.Context) (camera.Frame, error) {
	if d.ended != nil {
		return camera.Frame{}, d.ended
	}
	err := d.begin(ctx)
	if err == nil {
		d.pixels, err = d.program.Fill(ctx, d.pixels)
	}
	switch {
	case err == nil:
		return d.finish(), nil
	case errors.Is(err, io.EOF):
		d.ended = d.outcome()
	case ctx.Err() != nil:
		return camera.Frame{}, err
	default:
		d.ended = err
	}
	return camera.Frame{}, d.ended
}

// begin waits for a frame's first byte, by which time the log has told its size.
func (d *Decoder) begin(ctx context.Context) error {
	if len(d.pixels) > 0 {
		return nil
	}
	first, err := d.program.Fill(ctx, make([]byte, 0, 1))
	if err != nil {
		return err
	}
	if len(d.log.layouts) == 0 || min(d.log.layouts[0].width, d.log.layouts[0].height) < 1 {
		return errRelease
	}
	d.layout, d.log.layouts = d.log.layouts[0], d.log.layouts[1:]
	width, height := d.layout.width, d.layout.height
	if err := d.opts.CheckSize(width, height); err != nil {
		return err
	}
	size := width * height
	if !d.opts.Grey {
		size += 2 * d.layout.chromaBytes()
	}
	if cap(d.pixels) != size {
		d.pixels = make([]byte, 0, size)
	}
	d.pixels = append(d.pixels, first...)
	return nil
}

func (d *Decoder) finish() camera.Frame {
	l := d.layout
	luma, chroma := d.pixels[:l.width*l.height], d.pixels[l.width*l.height:]
	if !l.fullRange { // here, because the program's scaler is slow at it
		opencv.Stretch(luma, 16, 0, 255.0/219)
		opencv.Stretch(chroma, 128, 128, 255.0/224)
	}
	f := camera.Frame{Format: camera.Grey, Width: l.width, Height: l.height, Planes: [3]camera.Plane{{Pix: luma, Stride: l.width}}}
	if !d.opts.Grey {
		stride := (l.width + 1) / 2
		if l.is422 { // which is 4:2:0 with a row of chroma to spare after each
			stride *= 2
		}
		f.Format = camera.YUV420
		f.Planes[1], f.Planes[2] = camera.Plane{Pix: chroma[:len(chroma)/2], Stride: stride}, camera.Plane{Pix: chroma[len(chroma)/2:], Stride: stride}
		if m, ok := otherMatrices[l.matrix]; ok {
			m.toBT601(f)
		}
	}
	f.Seq, f.Time, f.PixelAspect = d.frames, l.time, l.pixelAspect
	d.frames++
	d.pixels = nil
	return f
}

// outcome says why the output has ended.
func (d *Decoder) outcome() error {
	state := d.program.Stop(0, 5*time.Second)
	d.layout.damage = d.log.next.damage
	if d.log.cause != nil {
		return d.log.cause
	}
	select {
	case err := <-d.fed:
		// A broken or closed pipe only shows that the program has gone, which has its own cause.
		if err != nil && !errors.Is(err, syscall.EPIPE) && !errors.Is(err, os.ErrClosed) {
			return err
		}
	default:
	}
	switch {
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
	d.program.Stop(syscall.SIGKILL, 0)
	return nil
}

// matrix is the shares of red and blue in luma, from which chroma follows.
type matrix struct{ red, blue float64 }

var bt601 = matrix{0.299, 0.114}

// otherMatrices has them by the program's names. A video that names none is BT.601 to it, and so to us.
var otherMatrices = map[string]matrix{
	"bt709": {0.2126, 0.0722}, "bt2020nc": {0.2627, 0.0593}, "bt2020c": {0.2627, 0.0593}, "smpte240m": {0.212, 0.087},
}

// toBT601 changes a full-range frame in place. The program's scaler would go by way of RGB, which is slow.
func (m matrix) toBT601(f camera.Frame) {
	opencv.Remix(f, m.inBT601(1, 0), m.inBT601(0, 1))
}

// inBT601 returns the luma, Cb and Cr of a colour whose own luma is zero.
func (m matrix) inBT601(cb, cr float64) [3]float64 {
	red, blue := 2*(1-m.red)*cr, 2*(1-m.blue)*cb
	green := -(m.red*red + m.blue*blue) / (1 - m.red - m.blue)
	luma := bt601.red*red + (1-bt601.red-bt601.blue)*green + bt601.blue*blue
	return [3]float64{luma, (blue - luma) / (2 * (1 - bt601.blue)), (red - luma) / (2 * (1 - bt601.red))}
}
