package actuator

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
	"time"
)

// ErrHalted is what a head returns after Halt.
var ErrHalted = errors.New("actuator: the head is halted")

const (
	// checkEvery is how often a device that holds still is asked whether it has reset.
	checkEvery = 250 * time.Millisecond
	// patience is how long a device may keep failing before the head gives up.
	patience = 2 * time.Second
	// coast is how long a pursuit goes on with no new course.
	coast = 250 * time.Millisecond

	// How far, in degrees, motors may be from where they were thought to be: before
	// their first pulse, and after some time without any.
	anywhere, sagged = 120, 20
)

// Head is a pan-tilt head. It sends its driver a stream of setpoints in the
// background, and retries those that fail. It is safe for concurrent use.
type Head struct {
	driver   Driver
	opts     Opts
	interval time.Duration

	// device is held across calls of the driver, which may be slow, and taken before
	// mu, which guards the rest and is not.
	device sync.Mutex
	mu     sync.Mutex
	course Course
	since  time.Time // when the course was given
	ramps  [2]ramp
	path   path
	doubt  float64 // above 0 while the device is not known to hold the ramps' setpoints

	motors  Motors
	moving  bool
	stepped time.Time // when the device was last written to, or tried
	timers  int       // only the latest counts

	failing       time.Time // since when, or zero
	fault, broken error
}

// New returns a head on driver. It does not drive the motors until the first Aim.
func New(driver Driver, opts Opts) (*Head, error) {
	traits := driver.Traits()
	if err := opts.Check(traits); err != nil {
		return nil, err
	}
	opts.Clock = cmp.Or[Clock](opts.Clock, RealTime{})
	dt := traits.Interval.Seconds()
	return &Head{
		driver: driver, opts: opts, interval: traits.Interval, path: path{opts: opts}, doubt: anywhere,
		ramps: [2]ramp{newRamp(opts.Pan, opts, dt), newRamp(opts.Tilt, opts, dt)},
	}, nil
}

// Opts returns the head's options.
func (h *Head) Opts() Opts { return h.opts }

// Aim starts a move to the pose nearest to want within the travel limits, and does
// not wait. If the head is there already it writes nothing. Its error is one that
// has ended the head: see Fault for the rest.
//
// Where the motors are before the first move is unknown, so that one is a jump at
// their own speed.
func (h *Head) Aim(want Pose) error { return h.Pursue(Course{Pose: want}) }

// Pursue is Aim for a target that moves. The head leads it by the latency, and
// stops a quarter of a second after the last call.
func (h *Head) Pursue(c Course) error {
	for i := range c.Velocity {
		if !finite(1e3*float64(c.Velocity[i])) || !finite(1e3*float64(c.Acceleration[i])) {
			return fmt.Errorf("actuator: velocity %v, acceleration %v is not a course", c.Velocity, c.Acceleration)
		}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.broken != nil {
		return h.broken
	}
	now := h.opts.Clock.Now()
	if h.course, h.since = c, now; h.moving {
		return nil
	}
	h.motors, h.moving = Driven, true
	h.schedule(max(h.stepped.Add(h.interval).Sub(now), 0))
	return nil
}

// PoseAt estimates the head at t, usually a frame's time stamp, over the last five seconds.
func (h *Head) PoseAt(t time.Time) Bearing {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.failing.IsZero() {
		return Bearing{Pose: h.path.at(t, true).Pose}
	}
	return h.path.at(t, h.moving)
}

// Fault returns a trouble of the device since the last call, or nil. It is fatal
// if the head has given up, as it does after two seconds of failures.
func (h *Head) Fault() (fatal bool, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.broken != nil {
		return true, h.broken
	}
	err, h.fault = h.fault, nil
	return false, err
}

// lock takes both locks, and returns the function that frees them.
func (h *Head) lock() (unlock func()) {
	h.device.Lock()
	h.mu.Lock()
	return func() { h.mu.Unlock(); h.device.Unlock() }
}

// call calls the driver, with mu free meanwhile.
func (h *Head) call(do func() error) error {
	h.mu.Unlock()
	defer h.mu.Lock()
	return do()
}

func (h *Head) lose() {
	h.doubt, h.ramps[0].speed, h.ramps[1].speed = max(h.doubt, sagged), 0, 0
}

func (h *Head) schedule(after time.Duration) {
	h.timers++
	timer := h.timers
	h.opts.Clock.AfterFunc(after, func() {
		defer h.lock()()
		// A panic on the timer's goroutine would end the process with its motors driven.
		defer func() {
			if cause := recover(); cause != nil {
				h.broken = fmt.Errorf("actuator: the driver panicked: %v", cause)
			}
		}()
		switch now := h.opts.Clock.Now(); {
		case timer != h.timers:
		case h.motors == Unreleased:
			_ = h.release(0) // Motors tells how it went
		case h.moving:
			h.step(now)
		default:
			h.done(now, h.call(h.driver.Check))
		}
	})
}

// step sends the next setpoints.
func (h *Head) step(now time.Time) {
	next, coasting := h.ramps, now.Sub(h.since) < coast && (h.course.Velocity != [2]Speed{} || h.course.Acceleration != [2]Acceleration{})
	// A setpoint holds for an interval, so it is the one for the middle of that.
	lead := h.since.Add(min(now.Sub(h.since), coast) + h.opts.Latency + h.interval/2).Sub(h.course.At)
	for i := range next {
		goal, speed := h.course.ahead(i, lead)
		if !coasting {
			speed = 0
		}
		if h.doubt == anywhere {
			next[i] = next[i].jump(goal)
		} else {
			next[i] = next[i].next(goal, speed)
		}
	}
	changed := h.doubt > 0 || next[0].speed != 0 || next[1].speed != 0
	if h.moving = changed || coasting; !changed {
		h.ramps = next
		h.done(now, nil)
		return
	}
	h.stepped = now
	angles, course := h.opts.Angles(Pose{Angle(next[0].setpoint), Angle(next[1].setpoint)}), h.course
	err := h.call(func() error { return h.driver.Set(angles) })
	switch {
	case err == nil:
		h.path.add(now, [2]float64{next[0].setpoint, next[1].setpoint}, h.doubt)
		h.ramps, h.doubt = next, 0
	case errors.Is(err, ErrOutOfReach) && h.doubt != anywhere:
		h.ramps[0].speed, h.ramps[1].speed = 0, 0
		h.fault, h.moving, err = fmt.Errorf("actuator: %w", err), h.course != course, nil
	}
	h.done(now, err)
}

// done notes how a call of the driver went, and plans the next.
func (h *Head) done(now time.Time, err error) {
	switch {
	case err == nil:
		h.failing = time.Time{}
	case h.failing.IsZero():
		h.failing, h.fault, h.moving = now, fmt.Errorf("actuator: %w", err), true
		h.lose()
	case now.Sub(h.failing) >= patience:
		h.broken = fmt.Errorf("actuator: giving up after %v: %w", patience, err)
		_ = h.release(firstTry) // Halt says so if it fails
		return
	}
	if h.moving {
		h.schedule(max(now.Add(h.interval).Sub(h.opts.Clock.Now()), 0))
	} else {
		h.schedule(checkEvery)
	}
}

// Motors says whether a head's motors are driven.
type Motors int

// The states of the motors.
const (
	// Untouched motors have been neither driven nor released by this head. A process
	// that was killed may have left them driven.
	Untouched Motors = iota
	Driven
	// Releasing lasts for the first try at a release.
	Releasing
	Released
	// Unreleased motors may still be driven. The head keeps trying, until Halt.
	Unreleased
)

// firstTry is for how long, in real time, the caller of a release waits for it.
const firstTry = time.Second

// Motors returns their state. It does not wait for the device.
func (h *Head) Motors() Motors {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.motors
}

// Rest releases the motors until the next move. If that fails, the head keeps trying.
func (h *Head) Rest() error {
	defer h.lock()()
	switch {
	case h.broken != nil || h.motors == Released:
		return h.broken
	case h.motors == Unreleased:
		return h.release(0)
	}
	return h.release(firstTry)
}

// Halt releases the motors for good. It is safe to repeat, from any goroutine;
// after a failure a repeat tries again.
func (h *Head) Halt() error {
	defer h.lock()()
	if errors.Is(h.broken, ErrHalted) && h.motors == Released {
		return nil
	}
	h.broken = ErrHalted
	return h.release(firstTry)
}

// release tries at least once, and for up to some time.
func (h *Head) release(tryFor time.Duration) error {
	const pause = 2 * time.Millisecond
	if h.motors != Unreleased {
		h.motors = Releasing
		h.path.release(h.opts.Clock.Now())
	}
	h.moving, h.failing = false, time.Time{}
	h.timers++
	h.lose()
	err := h.call(func() error {
		start, err := time.Now(), h.driver.Release()
		for ; err != nil && time.Since(start) < tryFor; err = h.driver.Release() {
			time.Sleep(pause)
		}
		return err
	})
	switch {
	case h.moving: // a move has been asked for meanwhile, and will drive them again
	case err == nil:
		h.motors = Released
	default:
		h.motors = Unreleased
		if !errors.Is(h.broken, ErrHalted) {
			h.schedule(h.interval)
		}
	}
	if err != nil {
		return fmt.Errorf("actuator: %w", err)
	}
	return nil
}
