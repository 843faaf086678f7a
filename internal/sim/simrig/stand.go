// Package simrig puts the real driver, head and loop on a simulated rig, and shows it targets.
package simrig

import (
	"cmp"
	"math/rand/v2"
	"time"

	"periph.io/x/conn/v3/physic"

	"example.org/saccade/actuator"
	"example.org/saccade/actuator/pca9685"
	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/controller/calibrate"
	"example.org/saccade/internal/sim"
)

// Setup is a simulated rig, and what its owner's settings say of it.
type Setup struct {
	Spec  sim.Spec
	World *sim.Panorama

	Board       pca9685.Opts // the zero value stands for the default
	Orientation camera.Orientation
	Head        actuator.Opts
	Rig         controller.Rig    // but for its Head
	Limits      *calibrate.Limits // the owner's, if there are any
}

// Known returns a setup whose settings are copied from the rig's truth, as a
// faultless calibration would leave them.
func Known(spec sim.Spec, world *sim.Panorama) Setup {
	const margin, ownDegrees = 3, 135 // own degrees in a pulse of 1500 µs
	head := actuator.DefaultOpts
	axis := func(a sim.Axis) actuator.Axis {
		gain, horn := a.Gain/(1+spec.ClockError), a.Horn
		if a.Reversed {
			horn = -horn
		}
		return actuator.Axis{
			Min: actuator.Angle(a.MinStop + margin), Max: actuator.Angle(a.MaxStop - margin),
			Centre: actuator.Angle(ownDegrees*spec.ClockError - horn/gain), Reversed: a.Reversed, Gain: gain,
			Backlash: actuator.Angle(spec.Backlash), Speed: actuator.Speed(spec.Speed),
		}
	}
	head.Pan, head.Tilt, head.Swapped = axis(spec.Pan), axis(spec.Tilt), spec.Swapped
	head.Latency, head.Settle = time.Duration((spec.Latency+spec.Delay)*float64(time.Millisecond)), 10*time.Millisecond
	return Setup{
		Spec: spec, World: world, Orientation: camera.Mounted(spec.Rotation, spec.Mirror), Head: head,
		Rig: controller.Rig{FieldOfView: spec.FieldOfView, Roll: spec.Roll, Calibrated: true},
	}
}

// Stand is a simulated rig with the real driver and head on it, and a loop that
// lacks only its seeker.
type Stand struct {
	*sim.Rig
	Clock  actuator.Clock
	Driver actuator.Driver
	Head   *actuator.Head
	Loop   controller.Loop

	Setup Setup
}

// Build starts a rig. Its servos are limp.
func (s Setup) Build(clock actuator.Clock, seed uint64) (*Stand, error) {
	st := &Stand{Rig: sim.New(s.Spec, s.World, clock, seed), Clock: clock, Setup: s}
	if err := st.Start(func(d actuator.Driver) actuator.Driver { return d }); err != nil {
		return nil, err
	}
	return st, nil
}

// Start gives the rig a new driver, head and loop, as a new process does.
func (s *Stand) Start(wrap func(actuator.Driver) actuator.Driver) error {
	board, err := pca9685.New(s.Bus(), cmp.Or(s.Setup.Board, pca9685.DefaultOpts))
	if err != nil {
		return err
	}
	opts, rig := s.Setup.Head, s.Setup.Rig
	s.Driver, opts.Clock = wrap(board), s.Clock
	if s.Head, err = actuator.New(s.Driver, opts); err != nil {
		return err
	}
	rig.Head = s.Head
	s.Loop = controller.Loop{Source: camera.Turned(s.Rig, s.Setup.Orientation), Rig: rig}
	return nil
}

// CountFixations charges virtual time a fixed amount for each fixation, so that a
// seed always gives the same run.
func (s *Stand) CountFixations() {
	const each = 150 * time.Microsecond
	deadline := controller.Deadline(s.Clock.Now, controller.FrameBudget)
	s.Loop.Pace = func(fixations int) bool {
		defer s.Clock.Sleep(each)
		return deadline(fixations)
	}
}

// Home returns where the head truly points at home.
func (s Setup) Home() sim.Direction { return s.Truly(s.Head.Clamp(actuator.Pose{})) }

// InView returns any true direction that is well within the view from home.
func (s Setup) InView(rng *rand.Rand) sim.Direction {
	home, reach := s.Home(), 0.25*s.Spec.FieldOfView*float64(min(s.Spec.Width, s.Spec.Height))/float64(s.Spec.Width)
	return sim.Direction{Pan: home.Pan + reach*(2*rng.Float64()-1), Tilt: home.Tilt + reach*(2*rng.Float64()-1)}
}

// Within returns any true direction within the head's travel limits.
func (s Setup) Within(rng *rand.Rand) sim.Direction {
	along := func(r actuator.Range) physic.Angle { return r.Min + physic.Angle(rng.Float64()*float64(r.Max-r.Min)) }
	return s.Truly(actuator.Pose{Pan: along(s.Head.Pan.Range), Tilt: along(s.Head.Tilt.Range)})
}

// Truly returns where the head points when it is sent to a pose, backlash aside.
func (s Setup) Truly(p actuator.Pose) sim.Direction {
	truth, motors := Known(s.Spec, s.World).Head, s.Head.Angles(p)
	if truth.Swapped {
		motors[0], motors[1] = motors[1], motors[0]
	}
	head := func(a actuator.Axis, motor physic.Angle) float64 {
		if a.Reversed {
			a.Gain = -a.Gain
		}
		return actuator.InDegrees(motor-a.Centre) * a.Gain
	}
	return sim.Direction{Pan: head(truth.Pan, motors[0]), Tilt: head(truth.Tilt, motors[1])}
}

// PoseOf returns a true direction as a pose.
func PoseOf(d sim.Direction) actuator.Pose {
	return actuator.Pose{Pan: actuator.Angle(d.Pan), Tilt: actuator.Angle(d.Tilt)}
}

// Calibration returns the job of calibrating the stand, in silence.
func (s *Stand) Calibration() calibrate.Job {
	limits := s.Head.Opts()
	return calibrate.Job{
		Source: s.Loop.Source, Driver: s.Driver, Clock: s.Clock, Limits: s.Setup.Limits,
		MaxSpeed: limits.MaxSpeed, MaxAcceleration: limits.MaxAcceleration,
	}
}

// Wired returns a rig in one of the 32 ways of plugging its servos in and turning
// its camera, with a servo board whose clock is 8% fast or slow.
func Wired(spec sim.Spec, way int) sim.Spec {
	spec.Swapped, spec.Pan.Reversed, spec.Tilt.Reversed, spec.Rotation = way&1 != 0, way&2 != 0, way&4 != 0, way/8%4*90
	spec.ClockError = []float64{0.08, -0.08}[(way+way/2+way/4+way/8)%2]
	return spec
}

// BuildWithFaults starts a rig with a card that moves at random, and with random faults, for a
// run that should last for the time returned, which is up to longest.
func (s Setup) BuildWithFaults(clock actuator.Clock, rng *rand.Rand, card Exhibit, longest time.Duration) (*Stand, time.Duration, error) {
	stand, err := s.Build(clock, rng.Uint64())
	if err != nil {
		return nil, 0, err
	}
	lasts, place := longest/4+rng.N(longest*3/4), s.Within(rng)
	if rng.IntN(2) == 0 { // in view at first; else anywhere, and perhaps out of reach
		place = s.InView(rng)
	} else {
		place = sim.Direction{Pan: 1.2 * place.Pan, Tilt: 1.2 * place.Tilt}
	}
	card.Path = Moving([]string{"still", "swing", "wander"}[rng.IntN(3)], place, rng.N(lasts), rng.Uint64()).Between(0, rng.N(2*lasts))
	stand.Show(card.Target)
	for range 1 + rng.IntN(4) {
		f := sim.Fault{Trouble: sim.Troubles[rng.IntN(len(sim.Troubles))], At: rng.N(lasts), For: rng.N(2 * time.Second)}
		switch f.Trouble {
		case sim.BusErrors:
			most := 60 * time.Millisecond
			if rng.IntN(8) == 0 {
				most = 900 * time.Millisecond
			}
			f.For = rng.N(most)
		case sim.Overlay:
			f.For = time.Hour
		}
		stand.Inject(f)
	}
	return stand, lasts, nil
}
