package controller

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"maps"
	"strings"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/controller/track"
)

// loadFirstLayout reads a memory from a recording of the first release. That has no version,
// one flat key for each field, places in pixels and times in frames, which are taken to be 30 a second.
func (m *memory) loadFirstLayout(parts map[string]jsontext.Value, times json.Options) error {
	var (
		following, lost, faced bool
		answer                 Answer
		seen                   uint64
		requested              *camera.Gaze
	)
	t := &m.Target
	fields := map[string]any{
		"blind": &m.Stalled, "hold": &m.Hold, "view": &m.Looked.View, "latest": &m.View, "seq": &m.Looked.Frame,
		"bidden": &requested, "heeded": &faced, "saccades": &m.Spent.Saccades,
		"held": &following, "recall": &lost, "held.answer": &answer, "held.where": &t.WhereOdds, "held.seq": &seen,
		"held.velocity": &t.Velocity, "held.sightings": &t.Sightings, "held.misses": &t.Misses,
		"lull.searched": &m.Idle.Searched, "lull.changed": &m.Idle.Changed, "lull.vain": &m.Idle.Ended,
	}
	maps.Copy(fields, m.firstLayoutOfHead())
	// Not every recording has the camera's parts.
	maps.DeleteFunc(fields, func(name string, _ any) bool { return parts[name] == nil && strings.HasPrefix(name, "camera.") })
	if err := loadParts(parts, fields, times); err != nil {
		return err
	}

	const period = track.UsualPeriod
	pixel := 1 / m.View.Pixels(1)
	inWorld := func(g camera.Gaze) camera.Gaze {
		return camera.Gaze{X: g.X * pixel, Y: g.Y * pixel, Scale: g.Scale * pixel}
	}
	m.Clock = track.Clock{Period: period, Seq: m.Looked.Frame, Now: time.Duration(m.Looked.Frame-seen) * period}
	t.Label, t.Confidence, t.Presence, t.Gaze = answer.Guess, answer.Confidence, answer.Presence, inWorld(answer.Gaze)
	t.Velocity = track.Velocity{X: t.Velocity.X * pixel / period.Seconds(), Y: t.Velocity.Y * pixel / period.Seconds()}
	t.ID, m.LastID, t.Missing = 1, 1, time.Duration(max(t.Misses-1, 0))*period
	if following {
		t.Status = track.Confirmed
	} else if lost {
		t.Status = track.Lost
	}
	if requested != nil {
		m.Request = &request{inWorld(*requested), faced}
	}
	return nil
}

func (m *memory) firstLayoutOfHead() map[string]any {
	h := m.Head
	if h == nil {
		return nil
	}
	e, c, p := &h.Exploration, &h.Motion, &h.Pursuit
	fields := map[string]any{
		"started": &h.Started, "neck.now": &h.Now, "neck.aimed": &h.Aimed, "neck.driven": &h.Driven, "neck.steered": &h.AimedAt, "neck.limp_until": &h.LimpUntil,
		"neck.exploring": &e.Active, "neck.wait_until": &e.NotBefore, "neck.patrol_at": &e.PatrolAt,
		"neck.denied": &c.Denied, "neck.testing": &c.Testing, "neck.wrong": &c.WentWrong,
		"neck.witness.view": &c.View, "neck.witness.before": &c.Before, "neck.witness.sagged": &c.Sag, "neck.witness.last": &h.LastPixels,
		"neck.moving": &p.Moving, "neck.at_rest": &p.AtRest, "neck.heading": &p.Heading, "neck.reversed": &p.Reversed,
		"neck.dwell.at": &p.Dwell.At, "neck.dwell": &p.Dwell.Place, "neck.last.at": &p.Last.At, "neck.last": &p.Last.Place,
		"neck.pan": &p.Axes[0].State, "neck.pan.covariance": &p.Axes[0].Covariance, "neck.pan.power": &p.Axes[0].Power,
		"neck.tilt": &p.Axes[1].State, "neck.tilt.covariance": &p.Axes[1].Covariance, "neck.tilt.power": &p.Axes[1].Power,
		"camera.overlays": &h.Overlays, "camera.tested": &h.OverlayCheck.Tested,
		"camera.frozen": &h.Freeze.Frozen, "camera.repeats": &h.Freeze, "camera.repeats.arrived": &h.Freeze.Arrived,
	}
	if odds := e.Odds(); odds != nil {
		fields["explorer"] = odds
	}
	return fields
}
