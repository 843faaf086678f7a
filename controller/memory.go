package controller

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"example.org/saccade/camera"
)

// Memory returns, as JSON, all that the loop carries into its next step, with times
// counted from origin. There is none in the middle of a search, of a find's
// trial, or of a move that may show it to be an overlay.
// It is for Observer.Step.
func (l *Loop) Memory(origin time.Time) (memory []byte, ok bool) {
	if l.searching || l.found.active || l.neck != nil && l.neck.overlay.active {
		return nil, false
	}
	memory, err := json.Marshal(l.belongings(origin))
	return memory, err == nil
}

// Restore makes a running loop go on from another's Memory, with the given seeker. It
// is for the Source's Next, and for a loop with no Remote. A target whose label the
// seeker's pack lacks is dropped.
func (l *Loop) Restore(s *Seeker, memory []byte, origin time.Time) error {
	var saved map[string]json.RawMessage
	if err := json.Unmarshal(memory, &saved); err != nil {
		return err
	}
	l.equip(s)
	if l.neck != nil {
		l.neck.overlay.active = false
	}
	for name, place := range l.belongings(origin) {
		if saved[name] == nil && strings.HasPrefix(name, "camera.") {
			continue // not every recording has these
		} else if saved[name] == nil {
			return fmt.Errorf("it lacks %s", name)
		}
		if err := json.Unmarshal(saved[name], place); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	if !slices.Contains(s.eye.Manifest().Labels, l.held.answer.Guess) {
		l.held.active, l.recall = false, false
	}
	return l.checkRestored()
}

// Correct replaces the estimate of a held target, as Step gives it, with one that is
// close to it. It is for Observer.Step.
func (l *Loop) Correct(gaze camera.Gaze, velocity camera.Offset) {
	const near = 2 // retina pixels
	own := l.held.answer.Gaze
	if l.held.active && distance(own, gaze) < near && math.Abs(gaze.Scale/own.Scale-1) < 0.1 &&
		math.Hypot(velocity.X-l.held.velocity.X, velocity.Y-l.held.velocity.Y) < near*own.Scale {
		l.held.answer.Gaze, l.held.velocity = gaze, velocity
	}
}

func (l *Loop) checkRestored() error {
	const vast = 1e7 // pixels
	plausible := func(g camera.Gaze) bool { return g.Scale > 0 && max(math.Abs(g.X), math.Abs(g.Y), 1e3*g.Scale) < vast }
	if (l.held.active || l.recall) && !(plausible(l.held.answer.Gaze) && l.held.velocity.Length() < vast) || l.bidden != nil && !plausible(*l.bidden) {
		return errors.New("its target is nowhere")
	}
	if n := l.neck; n != nil {
		e, ours := n.Explorer.(*explorer)
		if ours && len(e.odds) != len(e.cells) || !slices.Contains([]int{0, sketchSize * sketchSize}, len(n.witness.last)) ||
			n.exploring && n.Explorer == nil || n.testing && n.denied == nil {
			return errors.New("it is of another rig")
		}
	}
	return nil
}

// belongings names every place in which something outlasts a search. A field that
// is added to the loop, its follower or its neck must be added here.
func (l *Loop) belongings(origin time.Time) map[string]any {
	f := &l.held
	at := func(t *time.Time) any { return &instant{t, origin} }
	all := map[string]any{
		"started": &l.started, "blind": &l.blind, "hold": &l.hold, "view": &l.view, "latest": &l.latest, "seq": &l.seq,
		"bidden": &l.bidden, "heeded": &l.heeded, "recall": &l.recall, "saccades": &l.spent.Saccades,
		"held": &f.active, "held.answer": &f.answer, "held.where": &f.answer.where, "held.seq": &f.seq,
		"held.velocity": &f.velocity, "held.sightings": &f.sightings, "held.misses": &f.misses,
		"lull.searched": &l.lull.searched, "lull.changed": at(&l.lull.changed), "lull.vain": at(&l.lull.vain),
	}
	n := l.neck
	if n == nil {
		return all
	}
	w, p := &n.witness, &n.target
	for name, place := range map[string]any{
		"now": at(&n.now), "aimed": &n.aimed, "driven": &n.driven, "denied": &n.denied, "testing": &n.testing, "wrong": &n.wrong,
		"exploring": &n.exploring, "wait_until": at(&n.waitUntil), "patrol_at": at(&n.patrolAt), "steered": at(&n.steered), "limp_until": at(&n.limpUntil),
		"witness.view": &w.view, "witness.before": &w.before, "witness.last": &w.last, "witness.sagged": &w.saggedFor,
		"moving": &p.moving, "at_rest": &fixes{&p.atRest, origin}, "heading": &p.heading, "reversed": at(&p.reversed),
		"dwell.at": at(&p.dwell.at), "dwell": &p.dwell.place, "last.at": at(&p.last.at), "last": &p.last.place,
		"pan": &p.axes[0].state, "pan.covariance": &p.axes[0].covariance, "pan.power": &p.axes[0].power,
		"tilt": &p.axes[1].state, "tilt.covariance": &p.axes[1].covariance, "tilt.power": &p.axes[1].power,
	} {
		all["neck."+name] = place
	}
	all["camera.overlays"], all["camera.tested"], all["camera.frozen"] = &w.overlays, &n.overlay.tested, &n.frozen
	all["camera.repeats"], all["camera.repeats.arrived"] = &n.repeats, at(&n.repeats.arrived)
	if e, ours := n.Explorer.(*explorer); ours {
		all["explorer"] = &e.odds
	}
	return all
}

// instant is a time as nanoseconds from an origin, or null. Unlike a date, that
// keeps the differences of a monotonic clock.
type instant struct {
	t      *time.Time
	origin time.Time
}

func (i instant) MarshalJSON() ([]byte, error) {
	if i.t.IsZero() {
		return json.Marshal(nil)
	}
	return json.Marshal(i.t.Sub(i.origin))
}

func (i *instant) UnmarshalJSON(text []byte) error {
	var since *time.Duration
	err := json.Unmarshal(text, &since)
	if *i.t = (time.Time{}); since != nil {
		*i.t = i.origin.Add(*since)
	}
	return err
}

type fixes struct {
	list   *[]fix
	origin time.Time
}

type savedFix struct {
	At    time.Duration
	Place [2]float64
}

func (f fixes) MarshalJSON() ([]byte, error) {
	var saved []savedFix
	for _, x := range *f.list {
		saved = append(saved, savedFix{x.at.Sub(f.origin), x.place})
	}
	return json.Marshal(saved)
}

func (f *fixes) UnmarshalJSON(text []byte) error {
	var saved []savedFix
	err := json.Unmarshal(text, &saved)
	*f.list = nil
	for _, x := range saved {
		*f.list = append(*f.list, fix{f.origin.Add(x.At), x.Place})
	}
	return err
}
