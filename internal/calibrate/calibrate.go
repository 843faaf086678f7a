// Package calibrate finds out how a head moves its camera, from small moves and
// what they do to the picture. It needs no pattern, only a still room.
package calibrate

import (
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

// Job is a rig to calibrate.
type Job struct {
	Source camera.Source // upright, as far as is known
	Driver actuator.Driver
	Clock  actuator.Clock
	// Start is an angle of the motors' own that is safe for both, to 10 degrees either side.
	Start float64
	// Limits, if not nil, bind every move.
	Limits *Limits
	// These limits hold while it moves, and are kept in the result.
	MaxSpeed        actuator.Speed
	MaxAcceleration actuator.Acceleration
	// MayTurn lets it stand a picture that lies on its side up, instead of refusing it.
	MayTurn bool
	// Say is told of each stage.
	Say func(string)
}

// Result is what it found.
type Result struct {
	Head              actuator.Opts
	FieldOfView, Roll float64 // as in controller.Rig
	// Turned means that it gave the source's frames a quarter turn clockwise.
	Turned bool
	// Why the travel of pan and of tilt ends at its minimum, and at its maximum.
	Ends [2][2]Reason
	// Miss is how many degrees its test moves were off, at worst.
	Miss     float64
	Snapshot camera.Frame // from home
	Took     time.Duration
}

// Run calibrates a rig, or gives the reason why it cannot. It releases the motors
// however it ends.
func Run(ctx context.Context, job Job) (result Result, err error) {
	start, b := job.Clock.Now(), &bench{Job: job, source: job.Source, at: motors{math.NaN(), math.NaN()}}
	if b.room, err = job.Limits.room(job.Start); err != nil {
		return Result{}, fmt.Errorf("cannot calibrate: %w", err)
	}
	nearStart := span{job.Start - b.room, job.Start + b.room}
	b.bounds = [2]span{nearStart, nearStart}
	reach := job.Driver.Traits().Reach
	bare := actuator.Opts{
		Pan: actuator.Axis{Range: reach[0], Gain: 1, Speed: 1}, Tilt: actuator.Axis{Range: reach[1], Gain: 1, Speed: 1},
		MaxSpeed: job.MaxSpeed, MaxAcceleration: job.MaxAcceleration, Clock: job.Clock,
	}
	err = b.withHead(ctx, bare, func() (err error) { result, err = b.measure(ctx, bare); return err })
	if err == nil {
		err = b.withHead(ctx, result.Head, func() error { return b.verify(ctx, &result) })
	}
	if ctx.Err() != nil && errors.Is(err, actuator.ErrHalted) {
		err = ctx.Err()
	}
	if result.Took = job.Clock.Now().Sub(start); err != nil {
		return Result{}, fmt.Errorf("cannot calibrate: %w", err)
	}
	return result, nil
}

func (b *bench) withHead(ctx context.Context, opts actuator.Opts, do func() error) (err error) {
	head, err := actuator.New(b.Driver, opts)
	if err != nil {
		return err
	}
	b.head = head
	defer context.AfterFunc(ctx, func() { _ = head.Halt() })()
	defer func() { err = errors.Join(err, head.Halt()) }()
	return do()
}

func (b *bench) measure(ctx context.Context, opts actuator.Opts) (r Result, err error) {
	b.Say("trying each motor")
	if err := b.wake(ctx); err != nil {
		return r, err
	}
	for motor := range 2 {
		if err := b.probe(ctx, motor); err != nil {
			return r, err
		}
	}
	b.Say("measuring directions, scale and backlash")
	steps, err := b.survey(ctx)
	if err != nil {
		return r, err
	}
	g, err := b.solve(steps)
	if r.Turned = errors.Is(err, errSideways) && b.MayTurn; r.Turned {
		b.turn(steps)
		g, err = b.solve(steps)
	}
	if err != nil {
		return r, err
	}

	b.Say("finding the ends of travel")
	pan, tilt := g.pan, 1-g.pan
	b.bounds = b.Limits.spans(&g)
	var ends [2][2]end
	var paces [2]pace
	for _, motor := range [2]int{tilt, pan} {
		for side, sign := range [2]float64{-1, 1} {
			var whole []step
			if ends[motor][side], whole, err = b.widen(ctx, &g, motor, sign); err != nil {
				return r, err
			}
			steps = append(steps, whole...)
		}
		// Pan is widened with the head level, where a room has most detail.
		rest := min(max(map[int]float64{tilt: g.level, pan: b.Start}[motor], ends[motor][0].limit), ends[motor][1].limit)
		if err := b.goTo(ctx, b.at.with(motor, rest)); err != nil {
			return r, err
		}
	}
	if err := g.fitGears(steps); err != nil {
		return r, err
	}
	b.Say("measuring latency and speed")
	for _, motor := range [2]int{pan, tilt} {
		if paces[motor], err = b.time(ctx, &g, motor, ends[motor]); err != nil {
			return r, err
		}
	}
	opts.Swapped, opts.Pan, opts.Tilt = pan == 1, g.axis(pan, b.ahead(ends[pan]), ends[pan]), g.axis(tilt, g.level, ends[tilt])
	setPace(&opts, paces[pan], paces[tilt])
	for i, motor := range [2]int{pan, tilt} {
		if r.Ends[i] = [2]Reason{ends[motor][0].Reason, ends[motor][1].Reason}; g.sign[motor] < 0 {
			r.Ends[i][0], r.Ends[i][1] = r.Ends[i][1], r.Ends[i][0]
		}
	}
	focal := g.focal * float64(max(b.view.Width, b.view.Height)) / detailSide
	r.Head, r.Roll, r.FieldOfView = opts, g.roll, 2*math.Atan(float64(b.view.Width)/2/focal)/degree
	// Home, so that the next head's first pulse is no jump.
	home := opts.Angles(opts.Clamp(actuator.Pose{}))
	return r, b.goTo(ctx, motors{actuator.InDegrees(home[0]), actuator.InDegrees(home[1])})
}

// turn gives the pictures, and what was seen in them, a quarter turn clockwise.
func (b *bench) turn(steps []step) {
	turned := func(p point) point { return point{p.y, -p.x} }
	for _, s := range steps {
		for i, p := range s.pairs {
			s.pairs[i] = pair{turned(p.before), turned(p.after)}
		}
	}
	b.perDegree = [2]point{turned(b.perDegree[0]), turned(b.perDegree[1])}
	frame := b.view.Frame
	frame.Orientation = frame.Orientation.Then(camera.Rotate90)
	b.source, b.view = camera.Turned(b.source, camera.Rotate90), newPicture(frame, b.noise)
}

// verify makes a head with the result aim round home, and checks that the picture
// moves as the controller will expect.
func (b *bench) verify(ctx context.Context, r *Result) error {
	const tolerance = 1.5
	b.Say("checking the result")
	b.lag, b.at, b.bounds = b.lag+r.Head.Settle, motors{math.NaN(), math.NaN()}, unbounded // this head has limits of its own
	home, stride := r.Head.Clamp(actuator.Pose{}), 1.5*b.stride()
	var before *picture
	var was controller.View
	// The first move is a jump, after which the slack in the gears could lie either way.
	for i, by := range [][2]float64{{0, 0}, {-1, -1}, {0, 0}, {1, -1}, {0, 0}, {1, 1}, {0, 0}} {
		pan, tilt := home.Degrees()
		if err := b.goTo(ctx, motors{pan + stride*by[0], tilt + stride*by[1]}); err != nil {
			return err
		}
		size := b.view.detailed().Rect.Size()
		focal := controller.Focal(b.view.Width, r.FieldOfView) * detailSide / float64(max(b.view.Width, b.view.Height))
		view := controller.View{Size: size, Focal: focal, Roll: r.Roll, Pose: b.head.PoseAt(b.view.Captured).Pose}
		if i > 1 {
			expect := func(p point) point {
				at := view.Picture(was.World(camera.Gaze{X: float64(size.X)/2 + p.x, Y: float64(size.Y)/2 - p.y}))
				return point{at.X - float64(size.X)/2, float64(size.Y)/2 - at.Y}
			}
			_, pairs := shiftOf(before.match(b.view, expect(point{})))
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
		before, was = b.view, view
	}
	if b.view.dark() {
		return errDark
	}
	if r.Snapshot = b.view.Frame; r.Miss > tolerance {
		return fmt.Errorf("a test move missed by %.1f°; check that the horns and the camera are tight, and keep the scene still", r.Miss)
	}
	return nil
}
