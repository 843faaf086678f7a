// Package models is perception: it turns a frame and a gaze into a glimpse.
//
// The controller reads frames only through a [Perception]. An [Eye] is one, and runs
// a [Pack]: a What and a Where network, with the manifest that explains them.
// [FromDetector] makes another of anything that gives boxes.
//
// The networks run in a Runtime; package onnxrt has one, and package builtin has
// the packs that ship with the program.
package models

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/retina"
)

// Perception is the two ways to look for some kind of target, which are called What and
// Where. It belongs to one goroutine, and each glimpse is valid until the next call.
type Perception interface {
	Described
	// Fixate is What: a close look at one place, for a target of the gaze's size.
	Fixate(*camera.Frame, camera.Gaze) (*Glimpse, error)
	// Glance is Where: a cheap look all round that place, for others that are worth a fixation.
	Glance(*camera.Frame, camera.Gaze) (*Glimpse, error)
}

// Described is a Perception, or the Manifest of one that is not open.
type Described interface {
	// Traits must not be changed.
	Traits() *Traits
}

// Glimpse is what one fixation yields.
type Glimpse struct {
	Gaze camera.Gaze

	// From the fovea, by What. Labels is empty after a glance.
	Labels    []float64     // each label's probability, if a target is centred here
	Presence  float64       // the log odds that one is; +Inf for a What without NoTarget
	Offset    camera.Offset // where exactly; zero for a What without offsets
	Zoom      float64       // how many octaves too large it is for this gaze; likewise
	Aspect    float64       // its width over its height; zero for a What that does not measure that
	Clearance float64       // as fovea.Fovea.Clearance, under the Scan rule in a pack without Boxes

	// From the retina, by Where. Both are empty after a fixation, until Eye.Survey.
	Map   []float64 // for each motor cell, the predicted accuracy or the chance that the target is there
	Peaks []Peak    // the likeliest places, for a Where that gives locations

	// Sampling is the part of the call's time that went into reading pixels, if that is known.
	Sampling time.Duration
}

// Target returns the gaze that would centre what the fovea saw.
func (g *Glimpse) Target() camera.Gaze { return g.Gaze.Shifted(g.Offset).Zoomed(g.Zoom) }

// Surveyed reports whether the glimpse includes the periphery.
func (g *Glimpse) Surveyed() bool { return len(g.Map) > 0 || len(g.Labels) == 0 }

// Traits is what a search must know of a Perception. Lengths are in retina pixels: those
// of the picture once it has been resampled at a gaze's Scale.
type Traits struct {
	Name   string
	Labels []string
	// TargetHeight is the longer side of a target that fits the gaze.
	TargetHeight float64
	// Boxes, unless empty, has the width and height of each label's targets.
	Boxes [][2]float64
	// Reach is the distance from the gaze at which a target counts as half centred.
	Reach float64
	// FoveaSize and RetinaSize are the sides of what a fixation and a glance read.
	FoveaSize, RetinaSize int

	KnowsAbsence bool // What can see that no target is there
	GivesOffset  bool // What says how far off centre one is
	// Periphery says what Where gives. Motor has the cells of its Map, which only the rules of one scale read.
	Periphery Meaning
	Motor     retina.Grid
	// Decision has the settings of the search that suit it.
	Decision Decision
}

// Traits implements Described.
func (t *Traits) Traits() *Traits { return t }

// Box returns the width and height of a target, given its label's index and any measured
// aspect. Failing both it is as narrow as a digit, so that those of a number stay apart.
func (t *Traits) Box(label int, aspect float64) (width, height float64) {
	if label >= 0 && label < len(t.Boxes) {
		return t.Boxes[label][0], t.Boxes[label][1]
	}
	aspect = cmp.Or(aspect, 0.64)
	return min(aspect, 1) * t.TargetHeight, t.TargetHeight / max(aspect, 1)
}

// Covers returns how far a target at some distance from the gaze counts as
// centred: fully up to 3/4 of Reach, and not at all from 5/4.
func (t *Traits) Covers(distance float64) float64 { return covers(t.Reach, distance) }

func covers(reach, distance float64) float64 { return min(max(2.5-2*distance/reach, 0), 1) }

// Check reports the first thing that is wrong with the traits, or that keeps their Decision from working.
func (t *Traits) Check() error {
	distinct, d := slices.Compact(slices.Sorted(slices.Values(t.Labels))), t.Decision
	misshapen := func(box [2]float64) bool {
		return !(min(box[0], box[1]) >= t.TargetHeight/100 && max(box[0], box[1]) <= t.TargetHeight)
	}
	switch {
	case len(distinct) == 0 || len(distinct) != len(t.Labels) || distinct[0] == "":
		return errors.New("labels must list at least one name, and each once")
	case !moderate(t.TargetHeight):
		return errors.New("target_height must be " + moderately)
	case len(t.Boxes) != 0 && len(t.Boxes) != len(t.Labels) || slices.ContainsFunc(t.Boxes, misshapen):
		return errors.New("boxes must give each label a width and a height, from a hundredth of target_height to all of it")
	case t.Periphery != Accuracy && t.Periphery != Location && t.Periphery != Targets:
		return fmt.Errorf("where: meaning %q must be %q, %q or %q", t.Periphery, Accuracy, Location, Targets)
	case d.AnySize() != (t.Periphery == Targets) || d.AnySize() && !t.KnowsAbsence:
		return fmt.Errorf("decision: rule %q goes with a What that has no_target or is a classifier, and a Where whose meaning is %q", Scan, Targets)
	case t.Periphery != Accuracy && (d.Policy == Mean || d.PriorExponent != 0):
		return errors.New("decision: policy \"mean\" and prior_exponent need a Where that maps accuracy, as the reference pack's does")
	case d.Rule == Belief && (t.Periphery != Location || !t.KnowsAbsence):
		return fmt.Errorf("decision: rule %q needs a What with no_target and a Where whose meaning is %q", Belief, Location)
	}
	if err := d.Check(); err != nil {
		return fmt.Errorf("decision: %w", err)
	}
	return nil
}
