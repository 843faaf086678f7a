package rpicam

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"example.org/saccade/camera"
)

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
