package steer

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"example.org/saccade/actuator"
	"example.org/saccade/controller/world"
)

// Explorer picks where the head looks while its view holds nothing.
type Explorer interface {
	// Restart forgets all views. The course, unless nil, is that of a target just lost.
	Restart(lost *actuator.Course)
	// Next notes a view that was searched in vain, and returns the pose for the
	// next, or false once there is nowhere left.
	Next(searched world.View) (actuator.Pose, bool)
}

// explorer holds the odds of a target in each direction within the head's travel,
// and goes to the view that covers the most of them for its time.
type explorer struct {
	head  actuator.Opts
	cells []actuator.Pose
	Odds  []float64 // of each cell

	lens  world.View // with no pose; for which the views were worked out
	views []vantage
}

// vantage is a pose, and the cells that the camera sees from it.
type vantage struct {
	pose  actuator.Pose
	cells []int32
}

// NewExplorer returns an Explorer that goes by a belief over a head's whole travel.
func NewExplorer(head actuator.Opts) Explorer {
	const cell = 4
	e := &explorer{head: head, cells: lattice(head, cell)}
	e.Odds = make([]float64, len(e.cells))
	return e
}

// ExplorerOpts returns what was given to NewExplorer, and false for any other Explorer.
func ExplorerOpts(e Explorer) (actuator.Opts, bool) {
	if ours, ok := e.(*explorer); ok {
		return ours.head, true
	}
	return actuator.Opts{}, false
}

// lattice returns poses at most pitch degrees apart, from end to end of both axes.
func lattice(head actuator.Opts, pitch float64) (poses []actuator.Pose) {
	along := func(r actuator.Range) (angles []float64) {
		low, span := actuator.InDegrees(r.Min), actuator.InDegrees(r.Max-r.Min)
		for i, steps := 0.0, math.Ceil(span/pitch); i <= steps; i++ {
			angles = append(angles, low+span*i/max(steps, 1))
		}
		return angles
	}
	for _, tilt := range along(head.Tilt.Range) {
		for _, pan := range along(head.Pan.Range) {
			poses = append(poses, actuator.Pose{Pan: actuator.Angle(pan), Tilt: actuator.Angle(tilt)})
		}
	}
	return poses
}

// Restart makes a lost target as likely to have kept its course as to be anywhere else.
func (e *explorer) Restart(lost *actuator.Course) {
	const since, spread = 0.6, 20 // seconds and degrees
	clear(e.Odds)
	if lost != nil {
		ahead := e.head.Clamp(actuator.Pose{
			Pan:  lost.Pose.Pan + actuator.Angle(since*float64(lost.Velocity[0])),
			Tilt: lost.Pose.Tilt + actuator.Angle(since*float64(lost.Velocity[1])),
		})
		for i, cell := range e.cells {
			e.Odds[i] = math.Exp(-math.Pow(cell.Distance(ahead)/spread, 2) / 2)
		}
		floats.Scale(1/floats.Sum(e.Odds), e.Odds)
	}
	floats.AddConst(1/float64(len(e.Odds)), e.Odds)
}

func (e *explorer) Next(searched world.View) (actuator.Pose, bool) {
	// look is about what a frame and its search take, in seconds.
	const look = 0.05
	e.ruleOut(e.visible(searched))
	best, next := 0.0, vantage{}
	for _, v := range e.vantages(searched) {
		odds := 0.0
		for _, cell := range v.cells {
			odds += e.Odds[cell]
		}
		pan, tilt := actuator.Pose{Pan: v.pose.Pan - searched.Pose.Pan, Tilt: v.pose.Tilt - searched.Pose.Tilt}.Degrees()
		way := max(math.Abs(pan)/float64(min(e.head.Pan.Speed, e.head.MaxSpeed)), math.Abs(tilt)/float64(min(e.head.Tilt.Speed, e.head.MaxSpeed)))
		if rate := odds / (way + (e.head.Latency + e.head.Settle).Seconds() + look); rate > best {
			best, next = rate, v
		}
	}
	// The view will be a little off that pose, and must not be asked for again for a cell on its edge.
	e.ruleOut(next.cells)
	return next.pose, best > 0
}

func (e *explorer) ruleOut(cells []int32) {
	for _, cell := range cells {
		e.Odds[cell] = 0
	}
}

func (e *explorer) vantages(v world.View) []vantage {
	const pitch = 6
	if v.Pose = (actuator.Pose{}); v != e.lens {
		e.lens, e.views = v, nil
		for _, v.Pose = range lattice(e.head, pitch) {
			e.views = append(e.views, vantage{v.Pose, e.visible(v)})
		}
	}
	return e.views
}

func (e *explorer) visible(v world.View) (cells []int32) {
	corner := math.Atan(math.Hypot(float64(v.Size.X), float64(v.Size.Y))/2/v.Focal) * 180 / math.Pi
	for i, cell := range e.cells {
		if math.Abs(actuator.InDegrees(cell.Tilt-v.Pose.Tilt)) < corner && v.Shows(cell) {
			cells = append(cells, int32(i))
		}
	}
	return cells
}
