package calibrate

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"example.org/saccade/actuator"
	"example.org/saccade/internal/numeric"
)

// timing is how one motor moves, in seconds and true degrees.
type timing struct{ latency, speed, settle float64 }

// measureTiming finds a motor's timing from when short and long moves begin and end to show.
func (c *calibrator) measureTiming(ctx context.Context, g *geometry, motor int, ends [2]end) (timing, error) {
	const longest, shortest = 50, 4
	span := ends[1].limit - ends[0].limit
	ways := [2]float64{min(shortest, span/4), min(longest, 0.9*span)}
	// Near the start, where the view is known to have detail.
	firsts := [2]float64{c.Start, c.Start - ways[1]/2}
	var begins, stops [2]float64
	for i, way := range ways {
		first := min(max(firsts[i], ends[0].limit), ends[1].limit-way)
		var err error
		if begins[i], stops[i], err = c.timeMoves(ctx, motor, first, first+way); err != nil {
			return timing{}, err
		}
	}
	p := timing{speed: g.gain[motor] * (ways[1] - ways[0]) / (stops[1] - stops[0])}
	if !(p.speed > 5 && p.speed < 2000) {
		return p, errors.New("the head's speed cannot be measured; the camera needs a steady ten frames a second or more")
	}
	// Each move begins by taking up the backlash, at the motor's speed or the limit of acceleration.
	slack := g.backlash[motor] + 0.2
	ramp := math.Sqrt(2*slack/float64(c.MaxAcceleration)) - c.Driver.Traits().Interval.Seconds()
	p.latency = max((begins[0]+begins[1])/2-max(slack/p.speed, ramp), 0)
	p.settle = max(stops[0]-p.latency-g.gain[motor]*ways[0]/p.speed, 0) + c.jitter
	return p, nil
}

// timeMoves moves a motor to and fro, and returns the mean seconds from a command until
// the picture begins to move, and until it stops. The commands fall evenly between
// frames, so that the means are finer than a frame.
func (c *calibrator) timeMoves(ctx context.Context, motor int, from, to float64) (begins, stops float64, err error) {
	const moves = 6
	if err := c.goTo(ctx, c.at.with(motor, from)); err != nil {
		return 0, 0, err
	}
	var allBegin, allStop []float64
	for i := range moves {
		before := c.view
		c.Clock.Sleep(c.period * time.Duration(i) / moves)
		commanded, err := c.command(c.at.with(motor, [2]float64{to, from}[i%2]))
		if err != nil {
			return 0, 0, err
		}
		pictures, err := c.awaitStill(ctx, commanded, c.lag)
		if err != nil {
			return 0, 0, err
		}
		pictures = slices.Insert(pictures, 0, before)
		first, last := slices.IndexFunc(pictures, func(p *picture) bool { return !before.same(p) }), len(pictures)-1
		for last > 1 && c.view.same(pictures[last-1]) {
			last--
		}
		if c.view.dark() && first < 1 {
			return 0, 0, errDark
		} else if first < 1 {
			return 0, 0, errStopped
		}
		between := func(i int) float64 {
			return (pictures[i-1].Captured.Sub(commanded) + pictures[i].Captured.Sub(commanded)).Seconds() / 2
		}
		allBegin, allStop = append(allBegin, between(first)), append(allStop, between(last))
	}
	c.jitter = max(c.jitter, slices.Max(allStop)-c.typical(allStop)-c.period.Seconds())
	return c.typical(allBegin), c.typical(allStop), nil
}

// typical is the mean of those times that are within a frame of their median.
func (c *calibrator) typical(times []float64) float64 {
	middle, sum, count := numeric.Median(times), 0.0, 0.0
	for _, t := range times {
		if math.Abs(t-middle) <= c.period.Seconds()+0.02 {
			sum, count = sum+t, count+1
		}
	}
	return sum / count
}

// setTiming puts the timings of pan and tilt into a head's options.
func setTiming(o *actuator.Opts, pan, tilt timing) {
	// Shaking that is too small for the picture to show still blurs a small target.
	const spare = 0.01
	o.Pan.Speed, o.Tilt.Speed = actuator.Speed(math.Round(pan.speed)), actuator.Speed(math.Round(tilt.speed))
	o.Latency = time.Duration(math.Round(1000*(pan.latency+tilt.latency)/2)) * time.Millisecond
	o.Settle = time.Duration(math.Round(1000*(max(pan.settle, tilt.settle)+spare))) * time.Millisecond
}
