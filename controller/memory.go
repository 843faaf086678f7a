package controller

import (
	jsonv1 "encoding/json"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/controller/track"
)

// memoryVersion is that of the layout of a saved memory.
const memoryVersion = 2

// Memory returns, as JSON, all that the loop carries into its next step, with times counted
// from origin. There is none in the middle of a search, or while a find is being confirmed.
func (l *Loop) Memory(origin time.Time) (saved []byte, ok bool) {
	d := &l.decider
	if d.searching.active || d.confirming() {
		return nil, false
	}
	versioned := struct {
		Version int `json:"version"`
		*memory
	}{memoryVersion, &d.memory}
	saved, err := json.Marshal(versioned, timesFrom(origin))
	return saved, err == nil
}

// Restore makes a running loop go on from another's Memory, with the given seeker. It
// is for a loop with no Remote. A target whose label the seeker lacks is dropped.
func (l *Loop) Restore(s *Seeker, saved []byte, origin time.Time) error {
	var parts map[string]jsontext.Value
	if err := json.Unmarshal(saved, &parts); err != nil {
		return err
	}
	d := &l.decider
	l.Seeker = s
	d.start(s, l.Rig)
	var err error
	switch version := string(parts["version"]); version {
	case "":
		err = d.loadFirstLayout(parts, timesFrom(origin))
	case fmt.Sprint(memoryVersion):
		err = d.load(parts, timesFrom(origin))
	default:
		err = fmt.Errorf("it has layout %s, and this program reads up to %d", version, memoryVersion)
	}
	if err != nil {
		return err
	}
	if !slices.Contains(s.traits.Labels, d.Target.Label) {
		d.Target = track.Track{}
	}
	return d.checkRestored()
}

func (m *memory) load(parts map[string]jsontext.Value, times json.Options) error {
	fields := map[string]any{}
	for field, value := range reflect.ValueOf(m).Elem().Fields() {
		fields[field.Name] = value.Addr().Interface()
	}
	return loadParts(parts, fields, times)
}

// loadParts decodes each named part into its field.
func loadParts(parts map[string]jsontext.Value, fields map[string]any, times json.Options) error {
	for name, field := range fields {
		if parts[name] == nil {
			return fmt.Errorf("it lacks %s", name)
		}
		if err := json.Unmarshal(parts[name], field, times); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// checkRestored refuses what would make the loop misbehave, as a file may hold anything.
func (d *decider) checkRestored() error {
	const vast = 1e9
	plausible := func(g camera.Gaze) bool { return g.Scale > 0 && max(math.Abs(g.X), math.Abs(g.Y), 1e5*g.Scale) < vast }
	switch t := d.Target; {
	case t.Status != track.Removed && !(plausible(t.Gaze) && math.Hypot(t.Velocity.X, t.Velocity.Y) < vast), d.Request != nil && !plausible(d.Request.Gaze):
		return errors.New("its target is nowhere")
	case !slices.Contains([]State{running, Paused, Stopped}, d.Hold), d.Clock.Period < 0,
		!slices.Contains([]track.Status{track.Removed, track.Confirmed, track.Lost}, t.Status):
		return errors.New("it is in no state that a loop has")
	case (d.Head == nil) != (d.steering == nil):
		return errors.New("it is of another rig")
	case d.steering != nil:
		return d.steering.Check()
	}
	return nil
}

// timesFrom writes each time as nanoseconds from an origin, or null. Unlike a date, that
// keeps the differences of a monotonic clock.
func timesFrom(origin time.Time) json.Options {
	write := json.MarshalFunc(func(t time.Time) ([]byte, error) {
		if t.IsZero() {
			return []byte("null"), nil
		}
		return jsonv1.Marshal(t.Sub(origin))
	})
	read := json.UnmarshalFunc(func(text []byte, t *time.Time) error {
		var since *time.Duration
		err := jsonv1.Unmarshal(text, &since)
		if since != nil {
			*t = origin.Add(*since)
		}
		return err
	})
	return json.JoinOptions(jsonv1.DefaultOptionsV1(), json.WithMarshalers(write), json.WithUnmarshalers(read))
}

// Correct replaces the estimate of the followed target with one that is close to it. A replay
// does that after each step, so that another processor's rounding cannot add up.
func (l *Loop) Correct(gaze camera.Gaze, velocity track.Velocity) {
	const near = 2 // retina pixels, and as many a frame
	d := &l.decider
	t := &d.Target
	faster := math.Hypot(velocity.X-t.Velocity.X, velocity.Y-t.Velocity.Y) * d.Clock.Period.Seconds()
	if d.following() && t.Gaze.To(gaze).Length() < near && math.Abs(gaze.Scale/t.Gaze.Scale-1) < 0.1 && faster < near*t.Gaze.Scale {
		t.Gaze, t.Velocity = gaze, velocity
	}
}
