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

// motors are the two motors' own angles, in degrees.
type motors [2]float64

func (m motors) with(motor int, angle float64) motors { m[motor] = angle; return m }

// bench moves the motors, and watches what the picture does.
type bench struct {
	Job
	source camera.Source
	head   *actuator.Head // whose pan and tilt are the driver's first and second motor
	room   float64        // either side of the start, until the geometry is known
	bounds [2]span        // of every move

	at, heading motors        // heading is the sign of each motor's last move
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
	from     motors
	by       float64
	reverses bool // so it takes up the backlash first
	before   *picture
	shift    point
	pairs    []pair  // none if the two pictures could not be matched
	turned   float64 // in true degrees, once the focal length is known
}

func (b *bench) next(ctx context.Context) (*picture, error) {
	frame, err := b.source.Next(ctx)
	if err == nil {
		err = frame.Check()
	}
	if err == nil && frame.Captured.IsZero() {
		err = errors.New("it needs a live camera: a recording does not move with the head")
	}
	if fatal, fault := b.head.Fault(); err == nil && fatal {
		err = fault
	}
	if err != nil {
		return nil, err
	}
	return newPicture(frame, b.noise), nil
}

// command starts a move, and returns when it did.
func (b *bench) command(to motors) (time.Time, error) {
	for i := range to {
		if to[i] = b.bounds[i].clamp(to[i]); to[i] != b.at[i] {
			b.heading[i] = math.Copysign(1, to[i]-b.at[i])
		}
	}
	b.at = to
	return b.Clock.Now(), b.head.Aim(actuator.Pose{Pan: actuator.Angle(to[0]), Tilt: actuator.Angle(to[1])})
}

// settle waits until the picture has been still, some time after a command. It
// returns all pictures since then.
func (b *bench) settle(ctx context.Context, commanded time.Time, wait time.Duration) (film []*picture, err error) {
	// A stream may repeat a frame, so a still picture is one that lasts longer than that.
	const lasts, patience = 55 * time.Millisecond, 10 * time.Second
	for since := -1; ; {
		p, err := b.next(ctx)
		if err != nil {
			return nil, err
		}
		if film = append(film, p); since < 0 || !film[since].same(p) || film[since].Captured.Before(commanded.Add(wait)) {
			since = len(film) - 1
		}
		if len(film) > 1 { // only the last is needed in full
			film[len(film)-2].Planes = [3]camera.Plane{}
		}
		switch {
		case p.Captured.Sub(film[since].Captured) >= lasts:
			b.view = p
			return film, nil
		case p.Captured.Sub(commanded) > wait+patience:
			return nil, errors.New("the picture never comes to rest; keep the scene still, and check that the servos are not of the kind that spins")
		}
	}
}

// goTo moves the motors and waits for the picture.
func (b *bench) goTo(ctx context.Context, to motors) error {
	if to == b.at {
		return nil
	}
	commanded, err := b.command(to)
	if err == nil {
		_, err = b.settle(ctx, commanded, b.lag)
	}
	return err
}

// stepBy turns one motor, and matches the pictures before and after. If they cannot
// be matched, as when someone walks through, it goes back and tries again.
func (b *bench) stepBy(ctx context.Context, motor int, by float64) (s step, err error) {
	const tries = 3
	for try, from := 0, b.at; try < tries && s.pairs == nil; try++ {
		if err := b.goTo(ctx, from); err != nil {
			return s, err
		}
		s = step{before: b.view, motor: motor, from: from, by: by, reverses: b.heading[motor]*by < 0}
		if err := b.goTo(ctx, from.with(motor, from[motor]+by)); err != nil {
			return s, err
		}
		// Halfway, since it may have met a stop.
		s.shift, s.pairs = shiftOf(s.before.match(b.view, b.perDegree[motor].times(by/2)))
	}
	return s, nil
}

// wake sends the motors to the start, and sees that there is something to go by.
func (b *bench) wake(ctx context.Context) error {
	const jump = 1500 * time.Millisecond
	// No pulse until the camera works, and has had a moment to set its exposure.
	var limp []*picture
	for len(limp) < 3 || limp[len(limp)-1].Captured.Sub(limp[0].Captured) < time.Second/2 {
		p, err := b.next(ctx)
		if limp = append(limp, p); err != nil {
			return err
		}
	}
	b.noise = max(noiseOf(limp[len(limp)-1], limp[len(limp)-2]), noiseOf(limp[len(limp)-1], limp[len(limp)-3]))
	commanded, err := b.command(motors{b.Start, b.Start})
	if err != nil {
		return err
	}
	film, err := b.settle(ctx, commanded, jump)
	if err != nil {
		return err
	}
	b.period = b.view.Captured.Sub(film[0].Captured) / time.Duration(max(b.view.Seq-film[0].Seq, 1))
	return b.view.unfit()
}

// probe finds, with the smallest moves that tell, how long a motor takes to show
// and how it shifts the picture.
func (b *bench) probe(ctx context.Context, motor int) error {
	patience := 3 * time.Second
	if b.lag > 0 { // the other motor has shown what to expect, and this one may be stalled
		patience = 3 * b.lag
	}
	var onset time.Duration
	for _, back := range []float64{3, 7} { // the first may be lost in the gears
		before := b.view
		commanded, err := b.command(b.at.with(motor, b.Start-back))
		for p := before; err == nil && onset == 0 && p.Captured.Sub(commanded) < patience; {
			if p, err = b.next(ctx); err == nil && !before.same(p) {
				onset = p.Captured.Sub(commanded)
			}
		}
		if err != nil {
			return err
		}
		if onset != 0 {
			b.lag = max(b.lag, onset+b.period)
			if _, err := b.settle(ctx, commanded, onset); err != nil {
				return err
			}
			break
		}
	}
	stuck := fmt.Errorf("the %s motor does not move the picture; check its plug and its power, and that nothing blocks it; if it is at an end stop, name the kit with --preset or change calibration.start_deg", ordinal[motor])
	if onset == 0 {
		return stuck
	}
	if err := b.goTo(ctx, b.at.with(motor, b.Start+1)); err != nil {
		return err
	}
	const by = 2.2 // five of a PCA9685's ticks
	s, err := b.stepBy(ctx, motor, by)
	switch {
	case err != nil:
		return err
	case s.pairs == nil:
		return errUnmatched
	case s.shift.length() < 1.5:
		return stuck
	}
	b.perDegree[motor] = s.shift.times(1 / by)
	return nil
}

var (
	ordinal      = [2]string{"first", "second"}
	errStopped   = errors.New("the head has stopped moving the picture; check the servos' power, and that the camera's picture is live")
	errUnmatched = errors.New("the pictures before and after a move cannot be matched; face the rig into a still, well-lit room with some detail, and zoom out")
)

// stride returns the longest step, up to 5 degrees, that keeps most of the picture in
// view, and of which two fit in the room.
func (b *bench) stride() float64 {
	const most, pixels = 5, 70
	return min(most, b.room/2, pixels/max(b.perDegree[0].length(), b.perDegree[1].length()))
}
