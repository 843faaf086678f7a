// Package calibrate finds out how a head moves its camera, from small moves and what
// they do to the picture: which motor is which, their directions, gain, backlash, speed
// and travel, the latency and the field of view. It needs no pattern, only a still room,
// and takes about a minute. examples/follow uses it with a camera and motors of one's own.
//
// Unlike package controller, it needs cgo and OpenCV, with the build tags in the README.
package calibrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"example.org/saccade/actuator"
	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/internal/numeric"
)

// Job is a rig to calibrate. Only Source and Driver are needed.
type Job struct {
	Source camera.Source // live, and upright as far as is known
	Driver actuator.Driver
	// Clock is the one that stamps the frames. Nil means the real one.
	Clock actuator.Clock
	// Start is an angle of the motors' own, in degrees from their middles, that is safe
	// for both to 10 degrees either side. Errors call it calibration.start_deg.
	Start float64
	// Limits, if not nil, bind every move. Without them each motor turns until it meets
	// an end stop or the end of the driver's reach.
	Limits *Limits
	// These limits hold while it moves, and are kept in the result. Zero means that
	// of actuator.DefaultOpts.
	MaxSpeed        actuator.Speed
	MaxAcceleration actuator.Acceleration
	// MayTurn lets it stand a picture that lies on its side up, instead of refusing it.
	MayTurn bool
	// Say, if not nil, is told of each stage.
	Say func(string)
}

// Result is what it found.
type Result struct {
	Head              actuator.Opts // for actuator.New
	FieldOfView, Roll float64       // as in controller.Rig
	// Turned means that it gave the source's frames a quarter turn clockwise. The
	// result then holds for camera.Turned(source, camera.Rotate90).
	Turned bool
	// Why the travel of pan and of tilt ends at its minimum, and at its maximum.
	Ends [2][2]Reason
	// Miss is how many degrees its test moves were off, at worst.
	Miss     float64
	Snapshot camera.Frame // from home
	Took     time.Duration
}

// Rig returns a new head on the driver that was calibrated, with all that a
// controller.Loop must know to steer it. To have it look round for a target that is
// out of view, also set its Explorer to controller.NewExplorer(r.Head).
func (r Result) Rig(driver actuator.Driver) (controller.Rig, error) {
	head, err := actuator.New(driver, r.Head)
	if err != nil {
		return controller.Rig{}, err
	}
	return controller.Rig{Head: head, FieldOfView: r.FieldOfView, Roll: r.Roll, Calibrated: true}, nil
}

// Run calibrates a rig, or gives the reason why it cannot. It releases the motors
// however it ends.
func Run(ctx context.Context, job Job) (result Result, err error) {
	if job.Source == nil || job.Driver == nil {
		return Result{}, errors.New("cannot calibrate: a job needs a Source and a Driver")
	}
	job.MaxSpeed = cmp.Or(job.MaxSpeed, actuator.DefaultOpts.MaxSpeed)
	job.MaxAcceleration = cmp.Or(job.MaxAcceleration, actuator.DefaultOpts.MaxAcceleration)
	job.Clock = cmp.Or[actuator.Clock](job.Clock, actuator.RealTime{})
	if job.Say == nil {
		job.Say = func(string) {}
	}
	start, c := job.Clock.Now(), &calibrator{Job: job, at: angles{math.NaN(), math.NaN()}}
	if c.room, err = job.Limits.room(job.Start); err != nil {
		return Result{}, fmt.Errorf("cannot calibrate: %w", err)
	}
	nearStart := span{job.Start - c.room, job.Start + c.room}
	c.bounds = [2]span{nearStart, nearStart}
	reach := job.Driver.Traits().Reach
	// Until the mounting is known, pan and tilt stand for the first and second motor.
	uncalibrated := actuator.Opts{
		Pan: actuator.Axis{Range: reach[0], Gain: 1, Speed: 1}, Tilt: actuator.Axis{Range: reach[1], Gain: 1, Speed: 1},
		MaxSpeed: job.MaxSpeed, MaxAcceleration: job.MaxAcceleration, Clock: job.Clock,
	}
	err = c.withHead(ctx, uncalibrated, func() (err error) { result, err = c.measure(ctx, uncalibrated); return err })
	if err == nil {
		err = c.withHead(ctx, result.Head, func() error { return c.verify(ctx, &result) })
	}
	if ctx.Err() != nil && errors.Is(err, actuator.ErrHalted) {
		err = ctx.Err()
	}
	if err != nil {
		return Result{}, fmt.Errorf("cannot calibrate: %w", err)
	}
	result.Took = job.Clock.Now().Sub(start)
	return result, nil
}

func (c *calibrator) withHead(ctx context.Context, opts actuator.Opts, do func() error) (err error) {
	head, err := actuator.New(c.Driver, opts)
	if err != nil {
		return err
	}
	c.head = head
	defer context.AfterFunc(ctx, func() { _ = head.Halt() })()
	defer func() { err = errors.Join(err, head.Halt()) }()
	return do()
}

func (c *calibrator) measure(ctx context.Context, opts actuator.Opts) (r Result, err error) {
	c.Say("trying each motor")
	if err := c.moveToStart(ctx); err != nil {
		return r, err
	}
	for motor := range 2 {
		if err := c.probe(ctx, motor); err != nil {
			return r, err
		}
	}
	c.Say("measuring directions, scale and backlash")
	steps, err := c.walkSquare(ctx)
	if err != nil {
		return r, err
	}
	g, err := c.solve(steps)
	if r.Turned = errors.Is(err, errSideways) && c.MayTurn; r.Turned {
		c.turn(steps)
		g, err = c.solve(steps)
	}
	if err != nil {
		return r, err
	}

	c.Say("finding the ends of travel")
	pan, tilt := g.pan, 1-g.pan
	c.bounds = c.Limits.spans(&g)
	var ends [2][2]end
	var timings [2]timing
	for _, motor := range [2]int{tilt, pan} {
		for side, sign := range [2]float64{-1, 1} {
			var whole []step
			if ends[motor][side], whole, err = c.findEnd(ctx, &g, motor, sign); err != nil {
				return r, err
			}
			steps = append(steps, whole...)
		}
		rest := c.Start
		if motor == tilt { // pan's ends are found with the head level, where a room has most detail
			rest = g.level
		}
		rest = span{ends[motor][0].limit, ends[motor][1].limit}.clamp(rest)
		if err := c.goTo(ctx, c.at.with(motor, rest)); err != nil {
			return r, err
		}
	}
	if err := g.fitGears(steps); err != nil {
		return r, err
	}
	c.Say("measuring latency and speed")
	for _, motor := range [2]int{pan, tilt} {
		if timings[motor], err = c.measureTiming(ctx, &g, motor, ends[motor]); err != nil {
			return r, err
		}
	}
	opts.Swapped, opts.Pan, opts.Tilt = pan == 1, g.axis(pan, c.panCentre(ends[pan]), ends[pan]), g.axis(tilt, g.level, ends[tilt])
	setTiming(&opts, timings[pan], timings[tilt])
	for i, motor := range [2]int{pan, tilt} {
		r.Ends[i] = [2]Reason{ends[motor][0].Reason, ends[motor][1].Reason}
		if g.sign[motor] < 0 {
			r.Ends[i][0], r.Ends[i][1] = r.Ends[i][1], r.Ends[i][0]
		}
	}
	focal := g.focal * float64(max(c.view.Width, c.view.Height)) / detailSide
	r.Head, r.Roll, r.FieldOfView = opts, g.roll, 2*math.Atan(float64(c.view.Width)/2/focal)/degree
	// Home, so that the next head's first pulse is no jump.
	home := opts.Angles(opts.Clamp(actuator.Pose{}))
	return r, c.goTo(ctx, angles{actuator.InDegrees(home[0]), actuator.InDegrees(home[1])})
}

// turn gives the pictures, and what was seen in them, a quarter turn clockwise.
func (c *calibrator) turn(steps []step) {
	turned := func(p point) point { return point{p.y, -p.x} }
	for _, s := range steps {
		for i, p := range s.pairs {
			s.pairs[i] = pair{turned(p.before), turned(p.after)}
		}
	}
	c.perDegree = [2]point{turned(c.perDegree[0]), turned(c.perDegree[1])}
	frame := c.view.Frame
	frame.Orientation = frame.Orientation.Then(camera.Rotate90)
	c.Source, c.view = camera.Turned(c.Source, camera.Rotate90), newPicture(frame, c.noise)
}

// verify makes a head with the result aim round home, and checks that the picture
// moves as the controller will expect.
func (c *calibrator) verify(ctx context.Context, r *Result) error {
	const tolerance = 1.5
	c.Say("checking the result")
	c.lag, c.at, c.bounds = c.lag+r.Head.Settle, angles{math.NaN(), math.NaN()}, unbounded // this head has limits of its own
	home, stride := r.Head.Clamp(actuator.Pose{}), 1.5*c.stepSize()
	var before *picture
	var was controller.View
	// The first move is a jump, after which the slack in the gears could lie either way.
	for i, by := range [][2]float64{{0, 0}, {-1, -1}, {0, 0}, {1, -1}, {0, 0}, {1, 1}, {0, 0}} {
		pan, tilt := home.Degrees()
		if err := c.goTo(ctx, angles{pan + stride*by[0], tilt + stride*by[1]}); err != nil {
			return err
		}
		size := c.view.detailed().Rect.Size()
		focal := controller.Focal(c.view.Width, r.FieldOfView) * detailSide / float64(max(c.view.Width, c.view.Height))
		view := controller.View{Size: size, Focal: focal, Roll: r.Roll, Pose: c.head.PoseAt(c.view.Captured).Pose}
		if i > 1 {
			expect := func(p point) point {
				at := view.Picture(was.World(camera.Gaze{X: float64(size.X)/2 + p.x, Y: float64(size.Y)/2 - p.y}))
				return point{at.X - float64(size.X)/2, float64(size.Y)/2 - at.Y}
			}
			_, pairs := shiftOf(before.match(c.view, expect(point{})))
			if pairs == nil {
				return errUnmatched
			}
			var misses []float64
			for _, p := range pairs {
				due := expect(p.before)
				misses = append(misses, math.Hypot(due.x-p.after.x, due.y-p.after.y)/focal/degree)
			}
			r.Miss = max(r.Miss, numeric.Median(misses))
		}
		before, was = c.view, view
	}
	if c.view.dark() {
		return errDark
	}
	r.Snapshot = c.view.Frame
	if r.Miss > tolerance {
		return fmt.Errorf("a test move missed by %.1f°; check that the horns and the camera are tight, and keep the scene still", r.Miss)
	}
	return nil
}
