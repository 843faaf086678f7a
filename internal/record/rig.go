package record

import (
	"errors"
	"slices"
	"time"

	"example.org/saccade/actuator"
	"example.org/saccade/controller"
	"example.org/saccade/controller/steer"
	"example.org/saccade/internal/rig/degrees"
)

// Rig is the settings of a loop with a head. Angles are degrees.
type Rig struct {
	FieldOfView float64       `json:"field_of_view"`
	Roll        float64       `json:"roll"`
	Calibrated  bool          `json:"calibrated"`
	FixedEye    bool          `json:"fixed_eye"`
	Patrol      time.Duration `json:"patrol_ns"`
	Head        HeadOpts      `json:"head"`
	// Explorer is the head as its explorer knew it, if it had one.
	Explorer *HeadOpts `json:"explorer,omitempty"`
}

// HeadOpts is actuator.Opts.
type HeadOpts struct {
	Pan             degrees.Axis          `json:"pan"`
	Tilt            degrees.Axis          `json:"tilt"`
	Swapped         bool                  `json:"swapped"`
	MaxSpeed        actuator.Speed        `json:"max_speed"`
	MaxAcceleration actuator.Acceleration `json:"max_acceleration"`
	Latency         time.Duration         `json:"latency_ns"`
	Settle          time.Duration         `json:"settle_ns"`
}

func rigOf(r controller.Rig) (*Rig, error) {
	if r.Head == nil {
		return nil, nil
	}
	rig := &Rig{r.FieldOfView, r.Roll, r.Calibrated, r.FixedEye, r.Patrol, headOptsOf(r.Head.Opts()), nil}
	if opts, ok := steer.ExplorerOpts(r.Explorer); ok {
		rig.Explorer = new(headOptsOf(opts))
	} else if r.Explorer != nil {
		return nil, errors.New("only the controller's own explorer can be recorded")
	}
	return rig, nil
}

// With returns the rig round a head.
func (r *Rig) With(head controller.Head) controller.Rig {
	rig := controller.Rig{Head: head, FieldOfView: r.FieldOfView, Roll: r.Roll, Calibrated: r.Calibrated, FixedEye: r.FixedEye, Patrol: r.Patrol}
	if r.Explorer != nil {
		rig.Explorer = controller.NewExplorer(r.Explorer.Opts())
	}
	return rig
}

func (r *Rig) check() error {
	anywhere := actuator.Range{Min: actuator.Angle(-1e9), Max: actuator.Angle(1e9)}
	anyDriver := actuator.Traits{Reach: [2]actuator.Range{anywhere, anywhere}, Interval: 1}
	if err := r.Head.Opts().Check(anyDriver); err != nil || r.Explorer == nil {
		return err
	}
	return r.Explorer.Opts().Check(anyDriver)
}

func headOptsOf(o actuator.Opts) HeadOpts {
	return HeadOpts{degrees.AxisOf(o.Pan), degrees.AxisOf(o.Tilt), o.Swapped, o.MaxSpeed, o.MaxAcceleration, o.Latency, o.Settle}
}

// Opts returns exactly the options that were recorded.
func (h HeadOpts) Opts() actuator.Opts {
	return actuator.Opts{
		Pan: h.Pan.Actuator(), Tilt: h.Tilt.Actuator(), Swapped: h.Swapped,
		MaxSpeed: h.MaxSpeed, MaxAcceleration: h.MaxAcceleration, Latency: h.Latency, Settle: h.Settle,
	}
}

var headStates = []string{actuator.Unknown: "unknown", actuator.Moving: "moving", actuator.Waiting: "waiting", actuator.Arrived: "arrived", actuator.Limp: "limp"}

func headOf(s *controller.Step) *Head {
	h := &Head{State: headStates[s.Bearing.State], Velocity: s.Bearing.Velocity}
	if h.Pan, h.Tilt = s.Bearing.Pose.Degrees(); s.HeadFault != nil {
		h.Fault, h.Fatal = s.HeadFault.Error(), s.HeadFailed
	}
	return h
}

// Bearing returns exactly the estimate that the loop was given.
func (h *Head) Bearing() actuator.Bearing {
	return actuator.Bearing{
		State: actuator.State(slices.Index(headStates, h.State)), Velocity: h.Velocity,
		Pose: actuator.Pose{Pan: actuator.Angle(h.Pan), Tilt: actuator.Angle(h.Tilt)},
	}
}
