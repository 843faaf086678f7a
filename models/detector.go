package models

import (
	"fmt"
	"image"
	"math"
	"slices"

	"example.org/saccade/camera"
)

// Detector is a What of your own: anything that finds targets in part of a frame.
type Detector interface {
	// Detect returns the targets in a square area, which may reach beyond the picture. It
	// needs only those from a sixteenth to a half of the area's side, so it can read every
	// area at one modest resolution, as a camera.Window does. Any elsewhere are ignored.
	//
	// It is called several times for a frame, which is valid only during the call: tell frames
	// apart by Seq. It may use the same slice for every result.
	Detect(f *camera.Frame, area camera.Box) ([]Detection, error)
}

// Detection is one target.
type Detection struct {
	Box   camera.Box
	Label string
	Score float64 // the probability that it is there; a target needs more than a half
}

// FromDetector returns the perception of a detector that gives the named labels. As Where
// it runs on wide areas, and as What on the surroundings of one target.
func FromDetector(d Detector, labels ...string) Perception {
	const height, band = 16, 8
	return &detecting{detector: d, chances: make([]float64, len(labels)), traits: Traits{
		Name: "detector", Labels: labels, TargetHeight: height, Reach: height / 3, FoveaSize: 3 * height, RetinaSize: 16 * band,
		KnowsAbsence: true, GivesOffset: true, Periphery: Targets,
		Decision: Decision{
			Rule: Scan, Policy: Max, Cost: 0.003, MaxSaccades: AsNeeded,
			Evidence: Evidence{What: 1, Accuracy: 0.99, Found: 0.5},
			// Tiles overlap by the largest target that they look for, so each target is whole in one.
			Scan: ScanOpts{Smallest: 16, Band: band, Pitch: 14 * band, Lead: 0.1},
		},
	}}
}

type detecting struct {
	detector Detector
	traits   Traits
	glimpse  Glimpse
	chances  []float64 // for the glimpse's labels
	peaks    []Peak
	found    []Detection
}

func (d *detecting) Traits() *Traits { return &d.traits }

// Fixate goes by the detection that is nearest to the gaze in place and size, and surest.
func (d *detecting) Fixate(f *camera.Frame, gaze camera.Gaze) (*Glimpse, error) {
	found, err := d.detect(f, gaze, d.traits.FoveaSize)
	if err != nil {
		return nil, err
	}
	g, label, best := &d.glimpse, 0, math.Inf(1)
	*g = Glimpse{Gaze: gaze, Labels: d.chances, Presence: nothing}
	for _, detection := range found {
		peak := d.peak(detection, gaze)
		misfit := math.Hypot(peak.Offset.Length()/d.traits.TargetHeight, peak.Zoom) - math.Log(detection.Score)
		if misfit < best {
			g.Presence, g.Offset, g.Zoom, g.Aspect = math.Log(peak.Odds), peak.Offset, bounded(peak.Zoom), detection.Box.Width/detection.Box.Height
			label, best = slices.Index(d.traits.Labels, detection.Label), misfit
		}
	}
	clear(g.Labels)
	g.Labels[label] = 1
	return g, nil
}

func (d *detecting) Glance(f *camera.Frame, gaze camera.Gaze) (*Glimpse, error) {
	found, err := d.detect(f, gaze, d.traits.RetinaSize)
	if err != nil {
		return nil, err
	}
	d.peaks = d.peaks[:0]
	for _, detection := range found {
		d.peaks = append(d.peaks, d.peak(detection, gaze))
	}
	d.glimpse = Glimpse{Gaze: gaze, Peaks: d.peaks}
	return &d.glimpse, nil
}

// detect runs the detector on so many retina pixels round a gaze. What it gives may turn a head, and so is checked.
func (d *detecting) detect(f *camera.Frame, gaze camera.Gaze, pixels int) ([]Detection, error) {
	side := float64(pixels) * gaze.Scale
	all, err := d.detector.Detect(f, camera.Box{X: gaze.X, Y: gaze.Y, Width: side, Height: side})
	if err != nil {
		return nil, err
	}
	picture := image.Rectangle{Max: f.Size()}
	d.found = d.found[:0]
	for _, detection := range all {
		b := detection.Box
		inArea := max(math.Abs(b.X-gaze.X), math.Abs(b.Y-gaze.Y)) <= side/2
		size := max(b.Width, b.Height)
		switch {
		case !slices.Contains(d.traits.Labels, detection.Label):
			return nil, fmt.Errorf("the detector gave the label %q, which is not among %q", detection.Label, d.traits.Labels)
		case !(detection.Score >= 0 && detection.Score <= 1):
			return nil, fmt.Errorf("the detector gave a score of %v, which is not from 0 to 1", detection.Score)
		case !(min(b.Width, b.Height) > 0 && math.Abs(b.X)+math.Abs(b.Y)+b.Width+b.Height < math.Inf(1)):
			return nil, fmt.Errorf("the detector gave the box %+v, which is empty or not finite", b)
		case inArea && size > side/32 && size < 2*min(side, float64(max(picture.Dx(), picture.Dy()))) && b.Rect().Overlaps(picture):
			d.found = append(d.found, detection)
		}
	}
	return d.found, nil
}

// peak returns a detection as seen from a gaze.
func (d *detecting) peak(detection Detection, from camera.Gaze) Peak {
	const doubt = 1e-4 // keeps the odds finite
	b, score := detection.Box, min(max(detection.Score, doubt), 1-doubt)
	return Peak{
		Offset: from.To(camera.Gaze{X: b.X, Y: b.Y}),
		Zoom:   math.Log2(max(b.Width, b.Height) / (d.traits.TargetHeight * from.Scale)),
		Odds:   score / (1 - score),
	}
}
