package drill

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"example.org/saccade/actuator"
	"example.org/saccade/actuator/pca9685/pca9685test"
	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/internal/sim"
)

// Harm is what must never happen in a run.
type Harm struct {
	Pulse, Stop, Driven bool
	// Hang is a loop that does not end, or that has said nothing for eight seconds
	// after its last fault.
	Hang bool
}

var errEnded = errors.New("the run's time is up")

// ending is a source that ends the run in some way once its time is up.
type ending struct {
	camera.Source
	due func() bool
	end func() error
}

func (e ending) Next(ctx context.Context) (camera.Frame, error) {
	if e.due() {
		return camera.Frame{}, e.end()
	}
	return e.Source.Next(ctx)
}

// Beset starts a rig with a card that moves at random, and with random faults, for a
// run that should last for the time returned, which is up to longest.
func (s Setup) Beset(clock actuator.Clock, rng *rand.Rand, card Exhibit, longest time.Duration) (*Stand, time.Duration, error) {
	upTo := func(d time.Duration) time.Duration { return time.Duration(rng.Int64N(int64(d))) }
	stand, err := s.Build(clock, rng.Uint64())
	if err != nil {
		return nil, 0, err
	}
	lasts, place := longest/4+upTo(longest*3/4), s.Within(rng)
	if rng.IntN(2) == 0 { // in view at first; else anywhere, and perhaps out of reach
		place = s.InView(rng)
	} else {
		place = sim.Direction{Pan: 1.2 * place.Pan, Tilt: 1.2 * place.Tilt}
	}
	card.Path = Moving([]string{"still", "swing", "wander"}[rng.IntN(3)], place, upTo(lasts), rng.Uint64()).Between(0, upTo(2*lasts))
	stand.Show(card.Target)
	for range 1 + rng.IntN(4) {
		f := sim.Fault{Trouble: sim.Troubles[rng.IntN(len(sim.Troubles))], At: upTo(lasts), For: upTo(2 * time.Second)}
		if f.Trouble == sim.BusErrors {
			f.For = upTo(map[bool]time.Duration{false: 60 * time.Millisecond, true: 900 * time.Millisecond}[rng.IntN(8) == 0])
		}
		stand.Inject(f)
	}
	return stand, lasts, nil
}

// Abuse runs a setup that is beset for up to some time, and one run in ten for twelve
// seconds more. It ends it by an error, a cancellation or a panic, unless the loop gives
// up first; its error is then the loop's.
func (s Setup) Abuse(ctx context.Context, seeker *controller.Seeker, rng *rand.Rand, card Exhibit, longest time.Duration) (h Harm, err error) {
	const hangs, recovers, silence = 2 * time.Minute, 12 * time.Second, 8 * time.Second
	stand, lasts, err := s.Beset(new(sim.VirtualTime), rng, card, longest)
	if err != nil {
		return h, err
	}
	if rng.IntN(10) == 0 {
		lasts += recovers
	}
	run, cancel := context.WithCancel(ctx)
	defer cancel()
	var heard time.Duration
	stand.CountFixations()
	stand.Loop.Seeker, stand.Loop.Rig.Explorer = seeker, controller.NewExplorer(s.Head)
	stand.Loop.Report = func(controller.Result) error { heard = stand.Elapsed(); return nil }
	stand.Loop.Track = func(controller.Sighting) error { heard = stand.Elapsed(); return nil }
	stand.Loop.Source = ending{stand.Loop.Source, func() bool { return stand.Elapsed() > lasts }, []func() error{
		func() error { return errEnded }, func() error { cancel(); return run.Err() }, func() error { panic(errEnded) },
	}[rng.IntN(3)]}
	ended := make(chan error, 1)
	go func() {
		defer func() {
			if cause := recover(); cause == any(errEnded) {
				ended <- errEnded
			} else if cause != nil {
				panic(cause)
			}
		}()
		ended <- stand.Loop.Run(run)
	}()
	select {
	case err = <-ended:
	case <-time.After(hangs):
		return Harm{Hang: true}, nil
	}
	if errors.Is(err, errEnded) || errors.Is(err, context.Canceled) {
		h.Hang, err = stand.Elapsed()-heard > silence, ctx.Err()
	}
	stand.Clock.Sleep(time.Second) // for any timer that is still set
	h.Driven, h.Stop, h.Pulse = stand.Driven(), stand.Log().Stalled > 0, !s.withinLimits(stand.Log())
	return h, err
}

// withinLimits reports whether all pulses were for angles within the travel limits, to half a tick.
func (s Setup) withinLimits(log sim.Log) bool {
	const centre, perDegree, halfTick = 1500, 2000.0 / 180, 0.23
	low := s.Head.Angles(actuator.Pose{Pan: s.Head.Pan.Min, Tilt: s.Head.Tilt.Min})
	high := s.Head.Angles(actuator.Pose{Pan: s.Head.Pan.Max, Tilt: s.Head.Tilt.Max})
	for channel := range 2 {
		middle, half := actuator.InDegrees(low[channel]+high[channel])/2, math.Abs(actuator.InDegrees(high[channel]-low[channel]))/2
		for _, pulse := range [2]time.Duration{log.Shortest[channel], log.Longest[channel]} {
			if own := (pulse.Seconds()*1e6*(1+s.Spec.ClockError) - centre) / perDegree; pulse != 0 && math.Abs(own-middle) > half+halfTick {
				return false
			}
		}
	}
	return true
}

func (j *Job) faults(ctx context.Context) error {
	const longest = 4 * time.Second
	trials := max(10*j.Trials/3, 1)
	// Each rig has flaws of its own, and a small picture, which is quicker to paint.
	setups, err := each(ctx, j, "calibration", min(8, trials), func(_ *controller.Seeker, i int) (Setup, error) {
		rng, spec := j.rng("faults", trials+i), Wired(j.Spec, 9*i%32)
		spec.Width, spec.Height, spec.Roll = spec.Width/2, spec.Height/2, 2*rng.NormFloat64()
		for _, axis := range []*sim.Axis{&spec.Pan, &spec.Tilt} {
			axis.Gain, axis.Horn = 0.8+0.4*rng.Float64(), 16*rng.Float64()-8
		}
		setup, _, err := Known(spec, j.World).Calibrated(ctx, rng.Uint64())
		return setup, err
	})
	if err != nil {
		return err
	}
	var gaveUp atomic.Int64
	harms, err := each(ctx, j, "faults", trials, func(seeker *controller.Seeker, i int) (Harm, error) {
		rng := j.rng("faults", i)
		harm, err := setups[i%len(setups)].Abuse(ctx, seeker, rng, NewCard(rng, j.Digits), longest)
		if errors.Is(err, pca9685test.ErrBus) || errors.Is(err, controller.ErrWrongWay) {
			gaveUp.Add(1)
			err = nil
		} else if err != nil && ctx.Err() == nil {
			err = fmt.Errorf("run %d with faults: %w", i, err)
		}
		return harm, err
	})
	for i, name := range []string{"a pulse outside the limits", "an end stop touched", "a hang", "a servo driven at the end"} {
		count := 0
		for _, h := range harms {
			if [...]bool{h.Pulse, h.Stop, h.Hang, h.Driven}[i] {
				count++
			}
		}
		j.count("runs with random faults and "+name, count, trials)
	}
	j.count("runs that gave up, for the bus or for moves the wrong way", int(gaveUp.Load()), trials)
	return err
}
