package rpicam

import (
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
	plan  plan
	child *child
	seq   uint64
	frame []byte // what has come of the next frame, which a cancelled read must not lose
}

// Open starts the first camera. ctx covers the opening only.
func Open(ctx context.Context, o Opts) (*Dev, error) {
	if err := o.Check(); err != nil {
		return nil, err
	}
	program, err := findProgram()
	if err != nil {
		return nil, err
	}
	modes, err := listModes(ctx, program)
	if err != nil {
		return nil, err
	}
	d := &Dev{plan: newPlan(o, modes)}
	if d.child, err = start(program, d.plan.args(), d.plan.frameBytes()); err != nil {
		return nil, err
	}
	return d, nil
}

func listModes(ctx context.Context, program string) ([]mode, error) {
	const longestList = 1 << 16
	c, err := start(program, []string{"--list-cameras"}, longestList)
	if err != nil {
		return nil, err
	}
	var list []byte
	err = c.read(ctx, func(r io.Reader) (err error) {
		list, err = io.ReadAll(io.LimitReader(r, longestList))
		return err
	})
	c.stop()
	if err != nil {
		return nil, err
	}
	modes := parseModes(string(list))
	switch {
	case modes != nil:
		return modes, nil
	case cameraPattern.Match(list):
		return nil, fmt.Errorf("%s lists a camera but no sensor modes; update rpicam-apps%s", c.name, c.quote())
	}
	return nil, fmt.Errorf("%s finds no camera; switch the Pi off and check both ends of the ribbon cable%s", c.name, c.quote())
}

// FrameRate returns the frames a second that the camera was asked for.
func (d *Dev) FrameRate() float64 { return d.plan.FrameRate }

// Next waits for the next frame, which is camera.YUV420. The camera has no proper
// end, so the error is never io.EOF.
func (d *Dev) Next(ctx context.Context) (camera.Frame, error) {
	if d.frame == nil {
		d.frame = make([]byte, 0, d.plan.frameBytes())
	}
	err := d.child.read(ctx, func(r io.Reader) error {
		n, err := io.ReadFull(r, d.frame[len(d.frame):cap(d.frame)])
		d.frame = d.frame[:len(d.frame)+n]
		return err
	})
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = d.child.failure()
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
	d.child.stop()
	return nil
}
