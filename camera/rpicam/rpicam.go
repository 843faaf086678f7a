package rpicam

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"example.org/saccade/camera"
)

// What a zero in Opts stands for.
const (
	DefaultWidth     = 640
	DefaultFrameRate = 30
)

const (
	minSide, maxSide           = 64, 4096
	minFrameRate, maxFrameRate = 1, 240
	nearestFocus               = 0.05
	shortestShutter            = 10 * time.Microsecond
)

// Metres is a distance from the lens.
type Metres float64

// Opts says what to ask of the camera. The zero value is the full view, 640 pixels
// wide, at 30 frames a second, with the camera's own focus and exposure.
type Opts struct {
	// Width is rounded up to a multiple of 128 pixels and to a twelfth of the sensor
	// mode's, but not past the sensor's.
	Width int
	// Height follows the sensor's shape if it is zero. Otherwise it is scaled as
	// Width was, and the view is cropped to that shape.
	Height int
	// FrameRate is in frames a second. It is lowered to what the full view allows.
	FrameRate float64
	// Focus fixes a motorised lens at a distance, which may be infinite.
	Focus Metres
	// Shutter fixes the exposure time. A short one limits blur while the head moves.
	Shutter time.Duration
}

// Check reports the first setting that is out of range.
func (o Opts) Check() error {
	rate := cmp.Or(o.FrameRate, DefaultFrameRate)
	switch {
	case o.Width != 0 && (o.Width < minSide || o.Width > maxSide):
		return fmt.Errorf("width %d must be from %d to %d pixels, or 0 for the default", o.Width, minSide, maxSide)
	case o.Height != 0 && (o.Height < minSide || o.Height > maxSide):
		return fmt.Errorf("height %d must be from %d to %d pixels, or 0 for the default", o.Height, minSide, maxSide)
	case o.Height != 0 && o.Width == 0:
		return errors.New("height is set without width; set both, or the width alone")
	case !(rate >= minFrameRate && rate <= maxFrameRate):
		return fmt.Errorf("frame rate %g must be from %d to %d a second, or 0 for the default", rate, minFrameRate, maxFrameRate)
	case o.Focus != 0 && !(o.Focus >= nearestFocus):
		return fmt.Errorf("focus %g must be %g m or more, or 0 to leave it to the camera", o.Focus, nearestFocus)
	}
	frameTime := time.Duration(float64(time.Second) / rate).Round(time.Microsecond)
	if o.Shutter != 0 && (o.Shutter < shortestShutter || o.Shutter > frameTime) {
		return fmt.Errorf("shutter %v must be from %v to one frame's time (%v), or 0 to leave it to the camera", o.Shutter, shortestShutter, frameTime)
	}
	return nil
}

// Dev is a running camera. It is a camera.Source that gives every frame in turn,
// so a slow reader gets old ones: camera.OpenLive adds dropping, deadlines and
// reconnection. It belongs to one goroutine.
type Dev struct {
	plan    plan
	program *program
	seq     uint64
	frame   []byte // what has come of the next frame, which a cancelled read must not lose
}

// Open starts the first camera. ctx covers the opening only.
func Open(ctx context.Context, o Opts) (*Dev, error) {
	if err := o.Check(); err != nil {
		return nil, err
	}
	path, err := findProgram()
	if err != nil {
		return nil, err
	}
	modes, err := listModes(ctx, path)
	if err != nil {
		return nil, err
	}
	d := &Dev{plan: newPlan(o, modes)}
	if d.program, err = start(path, d.plan.args()...); err != nil {
		return nil, err
	}
	return d, nil
}

func listModes(ctx context.Context, path string) ([]mode, error) {
	const longestList = 1 << 16
	p, err := start(path, "--list-cameras")
	if err != nil {
		return nil, err
	}
	list, err := p.fill(ctx, make([]byte, 0, longestList))
	p.stop()
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	modes := parseModes(string(list))
	switch {
	case bytes.Contains(list, []byte(busyCrop)):
		return nil, errors.New("the camera is in use; stop the other program that uses it")
	case modes != nil:
		return modes, nil
	case cameraPattern.Match(list):
		return nil, fmt.Errorf("%s lists a camera but no sensor modes; update rpicam-apps%s", p.name, p.quote())
	}
	return nil, fmt.Errorf("%s finds no camera; switch the Pi off and check both ends of the ribbon cable%s", p.name, p.quote())
}

// FrameRate returns the frames a second that the camera was asked for.
func (d *Dev) FrameRate() float64 { return d.plan.FrameRate }

// Next waits for the next frame, which is camera.YUV420. The camera has no proper
// end, so the error is never io.EOF.
func (d *Dev) Next(ctx context.Context) (camera.Frame, error) {
	if d.frame == nil {
		d.frame = make([]byte, 0, d.plan.frameBytes())
	}
	var err error
	if d.frame, err = d.program.fill(ctx, d.frame); errors.Is(err, io.EOF) {
		err = d.program.failure()
	}
	if err != nil {
		return camera.Frame{}, err
	}
	width, height := d.plan.Width, d.plan.Height
	cb, cr := width*height, width*height*5/4
	f := camera.Frame{Format: camera.YUV420, Width: width, Height: height, Seq: d.seq, Planes: [3]camera.Plane{
		{Pix: d.frame[:cb], Stride: width},
		{Pix: d.frame[cb:cr], Stride: width / 2},
		{Pix: d.frame[cr:], Stride: width / 2},
	}}
	d.frame = nil
	d.seq++
	return f, nil
}

// Recycle implements camera.Recycler.
func (d *Dev) Recycle(f camera.Frame) {
	if memory := f.Planes[0].Pix; d.frame == nil && cap(memory) == d.plan.frameBytes() {
		d.frame = memory[:0]
	}
}

// Close interrupts the program, kills it if it is still there a second later, and
// returns once it has gone. It is safe to repeat.
func (d *Dev) Close() error {
	d.program.stop()
	return nil
}
