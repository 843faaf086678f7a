// Package calibration joins a rig's settings to package calibrate: it gives that the
// owner's limits, and takes its result in.
package calibration

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.org/saccade/controller/calibrate"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/rig/config"
)

// Limits returns the owner's limits, for calibrating a head.
func Limits(c config.Config, head string) *calibrate.Limits {
	pan, tilt := c.Head.Pan, c.Head.Tilt
	measured := c.Calibration.IsFor(head)
	return &calibrate.Limits{
		Pan: pan.Between(pan.Min, pan.Max), Tilt: tilt.Between(tilt.Min, tilt.Max),
		Measured: measured, Upright: measured, KeepAhead: pan.Min > -config.Unset || pan.Max < config.Unset,
	}
}

// Apply returns the settings with the result of calibrating a head.
func Apply(c config.Config, head string, r calibrate.Result) config.Config {
	if r.Turned {
		quarter := 90
		if c.Camera.Mirror { // which comes after the rotation
			quarter = 270
		}
		c.Camera.Rotation = (c.Camera.Rotation + quarter) % 360
	}
	c.Camera.FieldOfView, c.Camera.Roll = events.Round(r.FieldOfView, 2), events.Round(r.Roll, 1)
	c.Head.SetOpts(r.Head)
	for _, a := range []*config.Axis{&c.Head.Pan, &c.Head.Tilt} {
		a.TravelMin, a.TravelMax, a.Centre = events.Round(a.TravelMin, 1), events.Round(a.TravelMax, 1), events.Round(a.Centre, 2)
		a.Gain, a.Backlash = events.Round(a.Gain, 4), events.Round(a.Backlash, 2)
	}
	c.Calibration.Head, c.Calibration.Rotation, c.Calibration.Mirror = head, c.Camera.Rotation, c.Camera.Mirror
	return c
}

// Report is the event that ends a calibration.
type Report struct {
	Event    string `json:"event"`
	File     string `json:"file"`
	Snapshot string `json:"snapshot"`
	// Settings are those of [camera] and [head], by their keys, but min_deg and max_deg
	// are the limits that the head now keeps to.
	Settings map[string]any `json:"settings"`
	Miss     float64        `json:"miss"`
	Seconds  float64        `json:"seconds"`

	config config.Config
	result calibrate.Result
}

// NewReport describes the calibration that c holds.
func NewReport(c config.Config, r calibrate.Result, file, snapshot string) Report {
	settings := c.Keys()
	maps.DeleteFunc(settings, func(key string, _ any) bool {
		return !strings.HasPrefix(key, "camera.") && !strings.HasPrefix(key, "head.")
	})
	settings["head.pan.min_deg"], settings["head.pan.max_deg"] = c.Head.Pan.Limits()
	settings["head.tilt.min_deg"], settings["head.tilt.max_deg"] = c.Head.Tilt.Limits()
	return Report{"calibration", file, snapshot, settings, events.Round(r.Miss, 2), events.Round(r.Took.Seconds(), 1), c, r}
}

func (r Report) String() string {
	var text strings.Builder
	head, camera := r.config.Head, r.config.Camera
	fmt.Fprintf(&text, "camera: %.1f° across, %.1f° from level, %g ms from a command to its picture\n", camera.FieldOfView, camera.Roll, head.Latency)
	motors := [2]string{"first motor", "second motor"}
	if head.Swapped {
		slices.Reverse(motors[:])
	}
	for i, a := range [2]config.Axis{head.Pan, head.Tilt} {
		if a.Reversed {
			motors[i] += ", reversed"
		}
		low, high := a.Limits()
		fmt.Fprintf(&text, "%-7s the %s, gain %.3f, %g°/s, backlash %.1f°; from %g° (%s) to %g° (%s)\n",
			[2]string{"pan:", "tilt:"}[i], motors[i], a.Gain, a.Speed, a.Backlash, low, r.result.Ends[i][0], high, r.result.Ends[i][1])
	}
	fmt.Fprintf(&text, "test moves were within %.1f°; wrote %s after %.0f s\n", r.Miss, events.Printable(r.File), r.Seconds)
	if slices.Contains(append(r.result.Ends[0][:], r.result.Ends[1][:]...), calibrate.AtLimit) {
		text.WriteString("Your limits are min_deg and max_deg in that file; after widening them, calibrate again. " +
			"If an axis's two differ, a first calibration keeps to the nearer, so check the picture and run it again.\n")
	}
	if r.result.Turned {
		fmt.Fprintf(&text, "The camera is on its side, so its rotation is now %d.\n", camera.Rotation)
	}
	fmt.Fprintf(&text, "Look at %s. If it is upside down, calibrate again with --rotation %d; if writing is mirrored, with --mirror=%v.",
		events.Printable(r.Snapshot), (camera.Rotation+180)%360, !camera.Mirror)
	return text.String()
}
