// Package sim is a rig without hardware: a pinhole camera on two servos, in front
// of a flat picture. The servos follow the pulses of an emulated PCA9685, so the
// real driver moves them. Time is virtual.
package sim

import (
	"context"
	"math"
	"time"

	"periph.io/x/conn/v3/i2c"

	"example.org/saccade/actuator/pca9685/pca9685test"
	"example.org/saccade/camera"
)

const (
	// FieldOfView is the camera's, in degrees across.
	FieldOfView = 40

	width, height = 320, 256
	framePeriod   = time.Second / 30

	servoSpeed     = 400 // degrees a second
	servoCentre    = 1500 * time.Microsecond
	servoPerDegree = 2000 * time.Microsecond / 180
)

var focal = width / 2 / math.Tan(FieldOfView*math.Pi/360)

// Rig is a camera.Source. Pan is on channel 0 and tilt on channel 1. It belongs
// to one goroutine, except for its Bus.
type Rig struct {
	chip   *pca9685test.Chip
	now    time.Time
	seq    uint64
	angles [2]float64 // pan and tilt, in degrees

	scene *camera.Window
	view  []byte // the last frame's pixels, unless the head or the scene has changed
}

// New returns a rig that looks straight ahead at nothing.
func New() *Rig {
	r := &Rig{chip: pca9685test.New(), now: time.Unix(0, 0)}
	r.Show(camera.Frame{Width: 1, Height: 1, Planes: [3]camera.Plane{{Pix: []byte{surround}, Stride: 1}}})
	return r
}

// Bus returns the I2C bus with the servo board on it.
func (r *Rig) Bus() i2c.Bus { return r.chip }

// Now returns the rig's time, which moves only in Next and Wait.
func (r *Rig) Now() time.Time { return r.now }

// Pose returns where the head truly points, in degrees right and up.
func (r *Rig) Pose() (pan, tilt float64) { return r.angles[0], r.angles[1] }

// Driven reports whether either servo is getting pulses.
func (r *Rig) Driven() bool { return r.chip.Pulse(0) != 0 || r.chip.Pulse(1) != 0 }

// Wait lets time pass.
func (r *Rig) Wait(d time.Duration) {
	r.now = r.now.Add(d)
	reach := servoSpeed * d.Seconds()
	for channel, angle := range r.angles {
		pulse := r.chip.Pulse(channel)
		if goal := float64(pulse-servoCentre) / float64(servoPerDegree); pulse != 0 && goal != angle {
			r.angles[channel], r.view = min(max(goal, angle-reach), angle+reach), nil
		}
	}
}

// Next returns the frame one period later.
func (r *Rig) Next(ctx context.Context) (camera.Frame, error) {
	r.Wait(framePeriod)
	if r.view == nil {
		r.view = r.render()
	}
	r.seq++
	return camera.Frame{
		Width: width, Height: height, Planes: [3]camera.Plane{{Pix: r.view, Stride: width}}, Seq: r.seq - 1, Captured: r.now,
	}, ctx.Err()
}

// Close does nothing.
func (r *Rig) Close() error { return nil }
