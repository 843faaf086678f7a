package calibrate

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"example.org/saccade/actuator"
	"example.org/saccade/camera"
)

// angles are the two motors' own angles, in degrees.
type angles [2]float64

func (a angles) with(motor int, angle float64) angles { a[motor] = angle; return a }

// calibrator moves the motors, and watches what the picture does.
type calibrator struct {
	Job
	head   *actuator.Head // whose pan and tilt are the driver's first and second motor
	room   float64        // either side of the start, until the geometry is known
	bounds [2]span        // of every move

	at, heading angles        // heading is the sign of each motor's last move
	view        *picture      // at rest there
	lag         time.Duration // by when a move has begun to show
	period      time.Duration // between frames
	noise       float64
	jitter      float64  // the most seconds by which a frame has been late
	perDegree   [2]point // how far the picture's middle shifts
}

// step is one motor's move, and the corners that were followed through it.
type step struct {
	motor    int
	from     angles
	by       float64
	reverses bool // so it takes up the backlash first
	before   *picture
	shift    point
	pairs    []pair  // none if the two pictures could not be matched
	turned   float64 // in true degrees, once the focal length is known
}

func (c *calibrator) next(ctx context.Context) (*picture, error) {
	frame, err := c.Source.Next(ctx)
	if err == nil {
		err = frame.Check()
	}
	if err == nil && frame.Captured.IsZero() {
		err = errors.New("it needs a live camera: a recording does not move with the head")
	}
	if fatal, fault := c.head.Fault(); err == nil && fatal {
		err = fault
	}
	if err != nil {
		return nil, err
	}
	return newPicture(frame, c.noise), nil
}

// command starts a move, and returns when it did.
func (c *calibrator) command(to angles) (time.Time, error) {
	for i := range to {
		if to[i] = c.bounds[i].clamp(to[i]); to[i] != c.at[i] {
			c.heading[i] = math.Copysign(1, to[i]-c.at[i])
		}
	}
	c.at = to
	return c.Clock.Now(), c.head.Aim(actuator.Pose{Pan: actuator.Angle(to[0]), Tilt: actuator.Angle(to[1])})
}

// awaitStill waits until the picture has been still, some time after a command. It
// returns all pictures since then.
func (c *calibrator) awaitStill(ctx context.Context, commanded time.Time, wait time.Duration) (pictures []*picture, err error) {
	// A stream may repeat a frame, so a still picture is one that lasts longer than that.
	const lasts, patience = 55 * time.Millisecond, 10 * time.Second
	for since := -1; ; {
		p, err := c.next(ctx)
		if err != nil {
			return nil, err
		}
		pictures = append(pictures, p)
		if since < 0 || !pictures[since].same(p) || pictures[since].Captured.Before(commanded.Add(wait)) {
			since = len(pictures) - 1
		}
		if len(pictures) > 1 { // only the last is needed in full
			pictures[len(pictures)-2].Planes = [3]camera.Plane{}
		}
		switch {
		case p.Captured.Sub(pictures[since].Captured) >= lasts:
			c.view = p
			return pictures, nil
		case p.Captured.Sub(commanded) > wait+patience:
			return nil, errors.New("the picture never comes to rest; keep the scene still, and check that the servos are not of the kind that spins")
		}
	}
}

// goTo moves the motors and waits for the picture.
func (c *calibrator) goTo(ctx context.Context, to angles) error {
	if to == c.at {
		return nil
	}
	commanded, err := c.command(to)
	if err == nil {
		_, err = c.awaitStill(ctx, commanded, c.lag)
	}
	return err
}

// stepBy turns one motor, and matches the pictures before and after. If they cannot
// be matched, as when someone walks through, it goes back and tries again.
func (c *calibrator) stepBy(ctx context.Context, motor int, by float64) (s step, err error) {
	const tries = 3
	for try, from := 0, c.at; try < tries && s.pairs == nil; try++ {
		if err := c.goTo(ctx, from); err != nil {
			return s, err
		}
		s = step{before: c.view, motor: motor, from: from, by: by, reverses: c.heading[motor]*by < 0}
		if err := c.goTo(ctx, from.with(motor, from[motor]+by)); err != nil {
			return s, err
		}
		// Halfway, since it may have met a stop.
		s.shift, s.pairs = shiftOf(s.before.match(c.view, c.perDegree[motor].times(by/2)))
	}
	return s, nil
}

// moveToStart sends the motors to the start, and sees that there is something to go by.
func (c *calibrator) moveToStart(ctx context.Context) error {
	const jump = 1500 * time.Millisecond
	// No pulse until the camera works, and has had a moment to set its exposure.
	var idle []*picture
	for len(idle) < 3 || idle[len(idle)-1].Captured.Sub(idle[0].Captured) < time.Second/2 {
		p, err := c.next(ctx)
		if err != nil {
			return err
		}
		idle = append(idle, p)
	}
	c.noise = max(noiseOf(idle[len(idle)-1], idle[len(idle)-2]), noiseOf(idle[len(idle)-1], idle[len(idle)-3]))
	commanded, err := c.command(angles{c.Start, c.Start})
	if err != nil {
		return err
	}
	pictures, err := c.awaitStill(ctx, commanded, jump)
	if err != nil {
		return err
	}
	c.period = c.view.Captured.Sub(pictures[0].Captured) / time.Duration(max(c.view.Seq-pictures[0].Seq, 1))
	return c.view.check()
}

// probe finds, with the smallest moves that tell, how long a motor takes to show
// and how it shifts the picture.
func (c *calibrator) probe(ctx context.Context, motor int) error {
	patience := 3 * time.Second
	if c.lag > 0 { // the other motor has shown what to expect, and this one may be stalled
		patience = 3 * c.lag
	}
	var onset time.Duration
	for _, back := range []float64{3, 7} { // the first may be lost in the gears
		before := c.view
		commanded, err := c.command(c.at.with(motor, c.Start-back))
		for p := before; err == nil && onset == 0 && p.Captured.Sub(commanded) < patience; {
			if p, err = c.next(ctx); err == nil && !before.same(p) {
				onset = p.Captured.Sub(commanded)
			}
		}
		if err != nil {
			return err
		}
		if onset != 0 {
			c.lag = max(c.lag, onset+c.period)
			if _, err := c.awaitStill(ctx, commanded, onset); err != nil {
				return err
			}
			break
		}
	}
	stuck := fmt.Errorf("the %s motor does not move the picture; check its plug and its power, and that nothing blocks it; if it is at an end stop, name the kit with --preset or change calibration.start_deg", ordinal[motor])
	if onset == 0 {
		return stuck
	}
	if err := c.goTo(ctx, c.at.with(motor, c.Start+1)); err != nil {
		return err
	}
	const by = 2.2 // five of a PCA9685's ticks
	s, err := c.stepBy(ctx, motor, by)
	switch {
	case err != nil:
		return err
	case s.pairs == nil:
		return errUnmatched
	case s.shift.length() < 1.5:
		return stuck
	}
	c.perDegree[motor] = s.shift.times(1 / by)
	return nil
}

var (
	ordinal      = [2]string{"first", "second"}
	errStopped   = errors.New("the head has stopped moving the picture; check the servos' power, and that the camera's picture is live")
	errUnmatched = errors.New("the pictures before and after a move cannot be matched; face the rig into a still, well-lit room with some detail, and zoom out")
)

// stepSize returns the longest step, up to 5 degrees, that keeps most of the picture in
// view, and of which two fit in the room.
func (c *calibrator) stepSize() float64 {
	const most, pixels = 5, 70
	return min(most, c.room/2, pixels/max(c.perDegree[0].length(), c.perDegree[1].length()))
}
