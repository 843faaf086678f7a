package models

import (
	"errors"
	"fmt"
	"image"
	"math"
	"slices"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/fovea"
	"example.org/saccade/retina"
)

// nothing is the log odds of a place in which nothing at all is seen.
const nothing = -9

// Eye is the Perception of a pack's networks. It does not allocate.
type Eye struct {
	pack        *Pack
	manifest    *Manifest
	traits      *Traits
	fovea       *fovea.Fovea
	retina      *retina.Encoder
	what, where *Network
	peaks       *peakFinder
	glimpse     Glimpse
}

// Open loads the pack's networks into a runtime.
func (p *Pack) Open(runtime Runtime) (*Eye, error) {
	go p.Retina() // takes as long as loading the networks
	m := &p.manifest
	f, err := fovea.New(m.Fovea)
	if err != nil {
		return nil, err
	}
	e := &Eye{pack: p, manifest: m, traits: m.Traits(), fovea: f, peaks: newPeakFinder(m)}
	e.glimpse.Labels, e.glimpse.Map = make([]float64, len(m.Labels)), make([]float64, 0, m.Motor.Cells())
	if e.what, err = m.What.Open(runtime, p.what, m.Fovea, m.WhatLen()); err != nil {
		return nil, fmt.Errorf("%s: %w", WhatFile, err)
	}
	if e.where, err = m.Where.Open(runtime, p.where, m.Retina, m.WhereLen()); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", WhereFile, err), e.what.Close())
	}
	e.retina = p.Retina().NewEncoder()
	return e, nil
}

// Manifest returns the manifest of the eye's pack, which must not be changed.
func (e *Eye) Manifest() *Manifest { return e.manifest }

// Pack returns the pack that the eye was opened from.
func (e *Eye) Pack() *Pack { return e.pack }

// Traits implements Perception.
func (e *Eye) Traits() *Traits { return e.traits }

// Fixate reads the fovea at g. The glimpse is valid until the next call.
func (e *Eye) Fixate(f *camera.Frame, g camera.Gaze) (*Glimpse, error) {
	start := time.Now()
	e.fovea.Read(e.what.Input, f, g)
	sampling := time.Since(start)
	if err := e.what.Run(); err != nil {
		return nil, fmt.Errorf("%s: %w", WhatFile, err)
	}
	what, glimpse := e.manifest.What, &e.glimpse
	labels := len(e.manifest.Labels)
	if what.Probabilities {
		for i, p := range e.what.Output {
			e.what.Output[i] = float32(math.Log(max(float64(p), 1e-9)))
		}
	}
	logits, rest := e.what.Output[:labels], e.what.Output[labels:]
	*glimpse = Glimpse{Gaze: g, Labels: glimpse.Labels[:labels], Presence: math.Inf(1), Map: glimpse.Map[:0], Sampling: sampling}
	if what.NoTarget {
		glimpse.Presence, rest = softmax(glimpse.Labels, logits, 1)-float64(rest[0]), rest[1:]
	}
	softmax(glimpse.Labels, logits, what.Temperature)
	if what.OffsetUnit != 0 {
		glimpse.Offset = camera.Offset{X: float64(rest[0]) * what.OffsetUnit, Y: float64(rest[1]) * what.OffsetUnit}
	}
	if what.ZoomUnit != 0 {
		glimpse.Zoom = bounded(float64(rest[len(rest)-1]) * what.ZoomUnit)
	}
	if what.Classifier {
		return glimpse, e.locate(f)
	}
	if e.manifest.Decision.AnySize() && len(e.manifest.Boxes) == 0 {
		glimpse.Clearance = e.fovea.Clearance(e.manifest.TargetHeight)
	}
	return glimpse, nil
}

// locate has Where say what a classifier cannot: whether a target is at the gaze, and where exactly.
func (e *Eye) locate(f *camera.Frame) error {
	if err := e.Survey(f); err != nil {
		return err
	}
	g, presence := &e.glimpse, float64(nothing)
	for _, peak := range g.Peaks {
		if odds := math.Log(peak.Odds); odds > presence && peak.Offset.Length() < 0.4*e.manifest.TargetHeight {
			presence, g.Offset, g.Zoom = odds, peak.Offset, peak.Zoom
		}
	}
	// The search has not asked for the periphery.
	g.Presence, g.Map, g.Peaks = min(g.Presence, presence), g.Map[:0], nil
	return nil
}

// bounded keeps a network from zooming by more octaves than it can have seen.
func bounded(zoom float64) float64 { return min(max(zoom, -2), 2) }

// Glance takes a glimpse of the periphery alone. It is valid until the next call.
func (e *Eye) Glance(f *camera.Frame, g camera.Gaze) (*Glimpse, error) {
	e.glimpse = Glimpse{Gaze: g, Labels: e.glimpse.Labels[:0], Map: e.glimpse.Map}
	return &e.glimpse, e.Survey(f)
}

// Survey completes the last glimpse with the periphery.
func (e *Eye) Survey(f *camera.Frame) error {
	start := time.Now()
	e.retina.Encode(e.where.Input, f, e.glimpse.Gaze)
	e.glimpse.Sampling += time.Since(start)
	if err := e.where.Run(); err != nil {
		return fmt.Errorf("%s: %w", WhereFile, err)
	}
	e.glimpse.Map = e.glimpse.Map[:e.manifest.Motor.Cells()]
	if e.manifest.Where.Meaning != Accuracy {
		e.glimpse.Peaks = e.peaks.find(e.glimpse.Map, e.where.Output)
		return nil
	}
	for i, logit := range e.where.Output {
		e.glimpse.Map[i] = 1 / (1 + math.Exp(-float64(logit)))
	}
	return nil
}

// Fovea returns the patch last read. It is valid until the next Fixate.
func (e *Eye) Fovea() image.Image { return e.fovea.Image() }

// RetinaValues returns the values last surveyed. They are valid until the next Survey.
func (e *Eye) RetinaValues() []float32 { return e.where.Input }

// Close frees the networks.
func (e *Eye) Close() error { return errors.Join(e.what.Close(), e.where.Close()) }

// softmax fills p and returns the log of the sum of the exponentials.
func softmax(p []float64, logits []float32, temperature float64) float64 {
	peak, sum := slices.Max(logits), 0.0
	for i, logit := range logits {
		p[i] = math.Exp(float64(logit-peak) / temperature)
		sum += p[i]
	}
	for i := range p {
		p[i] /= sum
	}
	return float64(peak)/temperature + math.Log(sum)
}
