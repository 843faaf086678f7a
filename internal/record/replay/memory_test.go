package replay_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"example.org/saccade/controller"
	"example.org/saccade/internal/process/must"
	"example.org/saccade/internal/record"
	rt "example.org/saccade/internal/record/recordtest"
	"example.org/saccade/internal/record/replay"
)

// gap is a step in which the sample pursues its target.
const gap = 24

// pickUp replays the sample's first steps, with a memory at the gap unless that is nil.
// It returns the outcome, and the loop's own memory just before the gap.
func pickUp(t testing.TB, memory []byte, steps int) (outcome replay.Outcome, own []byte, err error) {
	files, opts := sample()
	opts.KeepGoing, opts.Open = true, rt.Opener(t)
	lines, header := bytes.SplitAfter(files[record.StepsFile].Data, []byte("\n"))[:steps], must.Get(record.Open(files)).Header
	if memory != nil {
		pickup := must.Get(json.Marshal(record.Pickup{Search: &header.Search, Memory: memory}))
		lines[gap] = slices.Concat([]byte(`{"pickup":`), pickup, []byte(","), lines[gap][1:])
	}
	files[record.StepsFile].Data = slices.Concat(lines...)
	player, step := must.Get(replay.New(must.Get(record.Open(files)), opts)), 0
	player.Loop.Observers = []controller.Observer{func(*controller.Step) error {
		if step++; step == gap {
			own, _ = player.Loop.Memory(record.Epoch)
		}
		return nil
	}}
	outcome, err = player.Run(t.Context(), func(ctx context.Context, l *controller.Loop) error { return l.Run(ctx) })
	return outcome, own, err
}

// The file was written by the first release, at that step.
func TestAMemoryOfTheFirstReleaseIsTakenUp(t *testing.T) {
	whole, _, _ := pickUp(t, nil, 35)
	outcome, _, err := pickUp(t, must.Get(os.ReadFile("testdata/first-memory.json")), 35)
	if err != nil || outcome.First != nil || outcome.Deviation > whole.Deviation || outcome.Gaps != 1 {
		t.Errorf("%v; %v; %v", outcome, outcome.First, err)
	}
}

func TestADamagedMemoryIsRefused(t *testing.T) {
	_, own, _ := pickUp(t, nil, gap)
	for want, change := range map[string][2]string{"lacks Clock": {`"Clock"`, `"Watch"`}, "no state": {`"Hold":""`, `"Hold":"stoped"`}, "layout 3": {`"version":2`, `"version":3`}} {
		if _, _, err := pickUp(t, bytes.Replace(own, []byte(change[0]), []byte(change[1]), 1), gap+1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v, want %q", err, want)
		}
	}
}

// FuzzMemory changes one part of the memory that a recording keeps after a gap. The replay
// must refuse it, report a difference in valid JSON, or else play every frame.
func FuzzMemory(f *testing.F) {
	const steps = gap + 4
	var memory map[string]json.RawMessage
	_, own, err := pickUp(f, nil, gap)
	must.Do(f, cmp.Or(err, json.Unmarshal(own, &memory)))
	f.Add("Target", string(memory["Target"]))
	f.Add("Target", `{"Status":2,"Label":"7","Gaze":{"X":1e300,"Y":0,"Scale":1}}`)
	f.Add("Head", `{"Started":true,"Pursuit":{"Moving":true,"Axes":[{"State":[1e308,1e308,1e308]},{}]}}`)
	f.Add("Head", "null")
	f.Add("Clock", `{"Period":-1,"Frames":-1}`)
	f.Add("View", `{"Size":{"X":-1,"Y":0},"Focal":1e-300}`)
	f.Fuzz(func(t *testing.T, part, value string) {
		if memory[part] == nil || !json.Valid([]byte(value)) {
			return
		}
		changed := maps.Clone(memory)
		changed[part] = json.RawMessage(value)
		outcome, _, err := pickUp(t, must.Get(json.Marshal(changed)), steps)
		if value == string(memory[part]) && (err != nil || outcome.First != nil) {
			t.Fatalf("the loop's own memory gives %v, %v", outcome.First, err)
		}
		if _, errJSON := json.Marshal(outcome); errJSON != nil || err == nil && outcome.First == nil && outcome.Frames != steps {
			t.Fatalf("%v: %v", outcome, errJSON)
		}
	})
}
