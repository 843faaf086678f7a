package rig

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"gonum.org/v1/gonum/floats"

	"example.org/saccade/actuator"
	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/internal/sim"
	"example.org/saccade/internal/sim/simrig"
)

const position, rate = "position", "rate"

// gains are those of a PID tracker. Its output is the head's pose, as in most
// trackers, or else a rate that is added to the pose in each frame.
type gains struct {
	output  string // position or rate
	p, i, d float64
}

func (g gains) String() string {
	return fmt.Sprintf("%s PID (%g, %g, %g)", g.output, g.p, g.i, g.d)
}

// pid has the same head as Saccade, which makes up for backlash.
type pid struct {
	gains
	head            *actuator.Head
	pose, sum, last [2]float64
	started         bool
}

// step takes the degrees by which the target is right of the picture's middle, and above it.
func (c *pid) step(off [2]float64) error {
	for i, e := range off {
		if c.sum[i] += e; !c.started {
			c.last[i] = e
		}
		if c.output == position {
			c.pose[i] = 0
		}
		c.pose[i], c.last[i] = c.pose[i]+c.p*e+c.i*c.sum[i]+c.d*(e-c.last[i]), e
	}
	c.started = true
	return c.head.Aim(simrig.PoseOf(sim.Direction{Pan: c.pose[0], Tilt: c.pose[1]}))
}

// track runs a PID on the detections of the same networks.
func (r *run) track(ctx context.Context, seeker *controller.Seeker, g gains, fieldOfView float64) error {
	tracker := pid{gains: g, head: r.Head}
	see := func(v controller.View, at camera.Gaze) error {
		r.charge()
		focal := controller.Focal(v.Size.X, fieldOfView)
		return tracker.step([2]float64{math.Atan((at.X-float64(v.Size.X)/2)/focal) * 180 / math.Pi, math.Atan((float64(v.Size.Y)/2-at.Y)/focal) * 180 / math.Pi})
	}
	r.Loop.Rig = controller.Rig{}
	r.Loop.Observers = append(r.Loop.Observers, controller.On(func(e controller.Event) error {
		if s, ok := e.(*controller.Sighting); ok && !s.Lost {
			return see(s.View, s.Gaze)
		} else if result, ok := e.(*controller.Result); ok && result.Answers[0].Found {
			return see(result.View, result.Answers[0].Gaze)
		}
		return nil
	}))
	if err := r.Head.Aim(actuator.Pose{}); err != nil {
		return err
	}
	return r.loop(ctx, seeker)
}

// trackTold runs a PID that is told where the target is in every frame, however
// blurred, to a tenth of a degree and at no cost.
func (r *run) trackTold(g gains, latency time.Duration) error {
	tracker, rng := pid{gains: g, head: r.Head}, rand.New(rand.NewPCG(1, 1))
	err := r.Head.Aim(actuator.Pose{})
	for frame := uint64(0); err == nil && r.Elapsed() < r.until; frame++ {
		exposed := r.Exposed(frame)
		r.Clock.Sleep(exposed + latency - r.Elapsed())
		r.record()
		if target, there := r.target.Path(exposed); there {
			head := r.Pose(exposed)
			err = tracker.step([2]float64{target.Pan - head.Pan + 0.1*rng.NormFloat64(), target.Tilt - head.Tilt + 0.1*rng.NormFloat64()})
		}
	}
	return err
}

// contender is a controller with a name.
type contender struct {
	name    string
	control func(*run, *controller.Seeker) error
}

// pids returns each kind of PID told the truth, with the gains of a grid that cost
// least, and with the same detections as Saccade. Those may suit gentler gains, so
// the best with each of three weaker main gains are tried on them too.
func (j *Job) pids(ctx context.Context, cost func(control func(*run) error) (float64, error)) (contenders []contender, err error) {
	mains := []float64{0.11, 0.14, 0.17, 0.2, 0.24, 0.28, 0.33, 0.38, 0.44, 0.5}
	told := func(g gains) func(*run, *controller.Seeker) error {
		return func(r *run, _ *controller.Seeker) error { return r.trackTold(g, j.latency()) }
	}
	seeing := func(g gains) func(*run, *controller.Seeker) error {
		return func(r *run, s *controller.Seeker) error { return r.track(ctx, s, g, j.Spec.FieldOfView) }
	}
	costsOf := func(grid []gains, control func(gains) func(*run, *controller.Seeker) error) ([]float64, error) {
		return each(ctx, j, "tuning a PID", len(grid), func(s *controller.Seeker, i int) (float64, error) {
			return cost(func(r *run) error { return control(grid[i])(r, s) })
		})
	}
	for _, output := range []string{position, rate} {
		var grid, finalists []gains
		for _, main := range mains {
			for _, damping := range []float64{0, 0.1, 0.2, 0.35, 0.5, 0.7, 0.85} {
				for _, third := range []float64{0, 0.015, 0.04, 0.08, 0.12} {
					g := gains{position, damping, main, 2 * third}
					if output == rate {
						g = gains{rate, main, third, damping}
					}
					grid = append(grid, g)
				}
			}
		}
		costs, err := costsOf(grid, told)
		if err != nil {
			return nil, err
		}
		best, row := floats.MinIdx(costs), len(grid)/len(mains)
		for first := best / row * row; first >= 0 && len(finalists) < 4; first -= row {
			finalists = append(finalists, grid[first+floats.MinIdx(costs[first:first+row])])
		}
		if costs, err = costsOf(finalists, seeing); err != nil {
			return nil, err
		}
		winner := finalists[floats.MinIdx(costs)]
		contenders = append(contenders, contender{winner.String(), seeing(winner)}, contender{grid[best].String() + ", told the place", told(grid[best])})
	}
	return contenders, nil
}

// saccade returns the controller itself, on this machine and on one that is ten times slower.
func saccade(ctx context.Context) []contender {
	return []contender{
		{"Saccade", func(r *run, s *controller.Seeker) error { return r.loop(ctx, s) }},
		{"Saccade, computing ten times slower", func(r *run, s *controller.Seeker) error { r.slowdown = 10; return r.loop(ctx, s) }},
	}
}

func (j *Job) latency() time.Duration {
	return time.Duration(j.Spec.Latency * float64(time.Millisecond))
}
