package drill

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"example.org/saccade/actuator"
	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/internal/parallel"
	"example.org/saccade/internal/sim"
)

// gains are those of a PID tracker, which adds its output to the head's pose in each frame.
type gains struct{ p, i, d float64 }

func (g gains) String() string { return fmt.Sprintf("%g, %g, %g", g.p, g.i, g.d) }

// pid is the usual tracker. It has the same head, which makes up for backlash.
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
		c.pose[i], c.last[i] = c.pose[i]+c.p*e+c.i*c.sum[i]+c.d*(e-c.last[i]), e
	}
	pose := c.head.Opts().Clamp(poseOf(sim.Direction{Pan: c.pose[0], Tilt: c.pose[1]}))
	c.pose[0], c.pose[1] = pose.Degrees()
	c.started = true
	return c.head.Aim(pose)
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
	r.Loop.Track = func(s controller.Sighting) error { return see(s.View, s.Gaze) }
	r.Loop.Report = func(result controller.Result) error {
		if !result.Answers[0].Found {
			return nil
		}
		return see(result.View, result.Answers[0].Gaze)
	}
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

// bestGains searches a grid for the gains with the least cost.
func bestGains(ctx context.Context, cost func(gains) (float64, error)) (gains, error) {
	var grid []gains
	for _, p := range []float64{0.08, 0.11, 0.14, 0.17, 0.2, 0.24, 0.28, 0.33, 0.38, 0.44, 0.5} {
		for _, i := range []float64{0, 0.005, 0.015, 0.03, 0.05, 0.08} {
			for _, d := range []float64{0, 0.1, 0.2, 0.35, 0.5, 0.7} {
				grid = append(grid, gains{p, i, d})
			}
		}
	}
	costs, best := make([]float64, len(grid)), 0
	err := parallel.Each(ctx, len(grid), func(_, i int) (err error) { costs[i], err = cost(grid[i]); return err })
	for i := range costs {
		if costs[i] < costs[best] {
			best = i
		}
	}
	return grid[best], err
}

func (j *Job) latency() time.Duration {
	return time.Duration(j.Spec.Latency * float64(time.Millisecond))
}
