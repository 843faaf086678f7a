package models

import (
	"errors"
	"fmt"
	"slices"

	"example.org/saccade/fovea"
	"example.org/saccade/retina"
)

// FormatVersion is the version of the pack format that this package writes.
const FormatVersion = 1

// Manifest says how a pack's networks are fed and what their outputs mean.
// docs/packs.md describes the file.
type Manifest struct {
	Version int      `toml:"version"`
	Name    string   `toml:"name"`
	Labels  []string `toml:"labels"`
	// TargetHeight is the height of the targets that it reads, in retina pixels. With
	// Boxes it is their longer side.
	TargetHeight float64 `toml:"target_height"`
	// Boxes, unless empty, has the width and height of each label's targets, in retina pixels.
	Boxes [][2]float64 `toml:"boxes,omitempty"`

	Retina   retina.Opts `toml:"retina"`
	Motor    retina.Grid `toml:"motor"`
	Fovea    fovea.Opts  `toml:"fovea"`
	What     What        `toml:"what"`
	Where    Where       `toml:"where"`
	Decision Decision    `toml:"decision"`
	// Training records how the pack was made. No search depends on it.
	Training map[string]any `toml:"training,omitempty"`
}

// Box returns the width and height of a label's targets, in retina pixels.
func (m *Manifest) Box(label string) (width, height float64) {
	return m.BoxAt(slices.Index(m.Labels, label))
}

// BoxAt is Box for a label's index.
func (m *Manifest) BoxAt(label int) (width, height float64) { return m.Traits().Box(label, 0) }

// SeesColour reports whether either network is given more than a picture's brightness.
func (m *Manifest) SeesColour() bool { return m.Fovea.Colour || m.Retina.Colour }

// Traits returns the part of the manifest that a search goes by.
func (m *Manifest) Traits() *Traits {
	return &Traits{
		Name: m.Name, Labels: m.Labels, TargetHeight: m.TargetHeight, Boxes: m.Boxes, Reach: m.What.Reach,
		FoveaSize: m.Fovea.Size, RetinaSize: m.Retina.Size, KnowsAbsence: m.What.NoTarget || m.What.Classifier, GivesOffset: m.What.OffsetUnit != 0,
		Periphery: m.Where.Meaning, Motor: m.Motor, Decision: m.Decision,
	}
}

// Model identifies an ONNX file and its tensors.
type Model struct {
	SHA256 string `toml:"sha256"`
	Input  string `toml:"input"`
	Output string `toml:"output"`
}

// What describes the network that reads the fovea. Its outputs are a logit for
// each label, then the optional ones in the order below.
type What struct {
	Model
	// NoTarget adds a logit for "no target is centred here".
	NoTarget bool `toml:"no_target"`
	// OffsetUnit, unless 0, adds the target's x and y offset in units of this many pixels.
	OffsetUnit float64 `toml:"offset_unit"`
	// ZoomUnit, unless 0, adds how many octaves taller than TargetHeight the target is, in units of this many.
	ZoomUnit float64 `toml:"zoom_unit,omitempty"`
	// Classifier marks a network that only names what it is shown. Where then runs at
	// every fixation, and says whether a target is there, and its offset and size. Each
	// of its cells has the chance that a saccade there comes within Reach of one.
	Classifier bool `toml:"classifier,omitempty"`
	// Probabilities marks a network that ends in a softmax, so that its outputs are no logits.
	Probabilities bool `toml:"probabilities,omitempty"`
	// Reach is the distance from the gaze at which a target counts half as
	// centred; see Covers.
	Reach float64 `toml:"reach"`
	// Temperature divides the labels' logits, to calibrate them.
	Temperature float64 `toml:"temperature"`
}

// Covers is as Traits.Covers.
func (w What) Covers(distance float64) float64 { return covers(w.Reach, distance) }

// Meaning says what Where's outputs are.
type Meaning string

const (
	// Accuracy is, for each motor cell, the logit of What being right after a
	// saccade there.
	Accuracy Meaning = "accuracy"
	// Location is, for each motor cell, the log odds of the target being there
	// rather than nowhere; then for each its outward offset from the cell, and
	// then its offset along the azimuth.
	Location Meaning = "location"
	// Targets is as Location for any number of targets of any size: each cell's
	// logit stands alone, and a fourth output is how many octaves taller than
	// TargetHeight its target is.
	Targets Meaning = "targets"
)

// Where describes the network that reads the retina.
type Where struct {
	Model
	Meaning    Meaning `toml:"meaning"`
	OffsetUnit float64 `toml:"offset_unit"`         // pixels, for Location and Targets
	ZoomUnit   float64 `toml:"zoom_unit,omitempty"` // octaves, for Targets
}

// WhatLen returns the number of What's outputs.
func (m *Manifest) WhatLen() int {
	n := len(m.Labels)
	if m.What.NoTarget {
		n++
	}
	if m.What.OffsetUnit != 0 {
		n += 2
	}
	if m.What.ZoomUnit != 0 {
		n++
	}
	return n
}

// WhereLen returns the number of Where's outputs.
func (m *Manifest) WhereLen() int {
	return m.Motor.Cells() * map[Meaning]int{Accuracy: 1, Location: 3, Targets: 4}[m.Where.Meaning]
}

// Check reports the first thing that is wrong with the manifest.
func (m *Manifest) Check() error {
	if err := m.Traits().Check(); err != nil {
		return err
	}
	switch {
	case m.What.Classifier && (!m.Decision.AnySize() || m.What.OffsetUnit != 0 || m.What.ZoomUnit != 0):
		return fmt.Errorf("what: a classifier needs rule %q, and has no offset_unit or zoom_unit", Scan)
	case m.What.Probabilities && !m.What.Classifier:
		return errors.New("what: only a classifier may give probabilities")
	case !moderate(m.What.Temperature) || !moderate(m.What.Reach):
		return errors.New("what: temperature and reach must be " + moderately)
	case m.What.OffsetUnit != 0 && !moderate(m.What.OffsetUnit) || m.What.ZoomUnit != 0 && !moderate(m.What.ZoomUnit):
		return errors.New("what: offset_unit and zoom_unit must be 0, or " + moderately)
	case m.Where.Meaning != Accuracy && !moderate(m.Where.OffsetUnit):
		return errors.New("where: offset_unit must be " + moderately)
	case m.Where.Meaning == Targets && !moderate(m.Where.ZoomUnit):
		return errors.New("where: zoom_unit must be " + moderately)
	}
	for _, section := range []struct {
		name string
		err  error
	}{{"retina", m.Retina.Check()}, {"motor", m.Motor.Check()}, {"fovea", m.Fovea.Check()}} {
		if section.err != nil {
			return fmt.Errorf("%s: %w", section.name, section.err)
		}
	}
	return nil
}

const moderately = "from 0.001 to 1000"

// moderate reports whether a factor is one with which a search stays finite.
func moderate(v float64) bool { return v >= 1e-3 && v <= 1e3 }
