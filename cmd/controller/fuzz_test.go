package main

import (
	"encoding"
	"fmt"
	"math"
	"testing"

	"example.org/saccade/controller"
	"example.org/saccade/internal/record"
	"example.org/saccade/internal/rig/heads"
	"example.org/saccade/internal/sim"
)

// FuzzFlags gives a text to each flag that has a syntax of its own.
func FuzzFlags(f *testing.F) {
	for _, text := range []string{
		"", "40:200", ":8", "nan:inf", "200:40", "290, 110, 56, 204", "-5,0,9,9", "0,0,-1,5", "9223372036854775807,0,9,9", "1.5GB", "500 mb", "nanGB", "1e30GB",
		"stall@2s+1.5s", "dark@0", "bus@-1s", "none", "pwm", "visca://[::1]:7/", "visca://me:secret@cam",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		readsBack(t, text, func(s controller.Sizes) (string, bool) {
			return fmt.Sprint(s.Min, ":", s.Max), (s.Min == 0 || s.Min >= controller.LeastSize) && (s.Max == 0 || s.Max >= s.Min) && max(s.Min, s.Max) <= math.MaxFloat64
		})
		readsBack(t, text, func(b box) (string, bool) {
			return fmt.Sprintf("%d,%d,%d,%d", b.Min.X, b.Min.Y, b.Dx(), b.Dy()), min(b.Dx(), b.Dy()) >= 1
		})
		readsBack(t, text, func(s record.Size) (string, bool) { return s.String(), s >= record.MB })
		readsBack(t, text, func(f sim.Fault) (string, bool) {
			return fmt.Sprintf("%s@%v+%v", f.Trouble, f.At, f.For), min(f.At, f.For) >= 0
		})
		readsBack(t, text, func(n heads.Name) (string, bool) { return n.String(), n.Kind() != "" })
	})
}

// readsBack checks that a flag, if it accepts a text, is sound and reads back as it is written.
func readsBack[T comparable, P interface {
	*T
	encoding.TextUnmarshaler
}](t *testing.T, text string, describe func(T) (written string, sound bool)) {
	t.Helper()
	var value, again T
	if P(&value).UnmarshalText([]byte(text)) != nil {
		return
	}
	written, sound := describe(value)
	if err := P(&again).UnmarshalText([]byte(written)); !sound || err != nil || again != value {
		t.Errorf("%q is the %T %q, which reads as %v, %v", text, value, written, again, err)
	}
}
