package replay_test

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"testing"
	"testing/fstest"

	"example.org/saccade/controller"
	"example.org/saccade/internal/record"
	rt "example.org/saccade/internal/record/recordtest"
	"example.org/saccade/internal/record/replay"
	"example.org/saccade/models"
	"example.org/saccade/models/onnxrt"
)

// FuzzMemory changes one part of the memory that a recording keeps after a gap. The replay
// must refuse it, report a difference in valid JSON, or else play every frame.
func FuzzMemory(f *testing.F) {
	const gap, last = 24, 28 // steps in which the sample pursues its target
	files, opts := sample()
	steps := bytes.SplitAfter(files[record.StepsFile].Data, []byte("\n"))[:last]
	opts.KeepGoing, opts.Open = true, func(pack *models.Pack, o controller.Opts) (*controller.Seeker, error) {
		return controller.OpenSeeker(pack, onnxrt.Open, o)
	}
	var memory map[string]json.RawMessage
	var search record.Search
	play := func(steps [][]byte, observe func(*controller.Loop)) (replay.Outcome, error) {
		files[record.StepsFile] = &fstest.MapFile{Data: slices.Concat(steps...)}
		reader := rt.Must(record.Open(files))
		defer reader.Close()
		player := rt.Must(replay.New(reader, opts))
		defer player.Loop.Seeker.Eye().Close()
		search = reader.Header.Search
		player.Loop.Observers = []controller.Observer{func(*controller.Step) error { observe(&player.Loop); return nil }}
		return player.Run(context.Background(), func(ctx context.Context, l *controller.Loop) error { return l.Run(ctx) })
	}
	var saved []byte
	rt.Must(play(steps[:gap], func(l *controller.Loop) { saved, _ = l.Memory(record.Epoch) }))
	if err := json.Unmarshal(saved, &memory); err != nil {
		f.Fatal(err)
	}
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
		changed, edited := maps.Clone(memory), slices.Clone(steps)
		changed[part] = json.RawMessage(value)
		pickup := rt.Must(json.Marshal(record.Pickup{Search: &search, Memory: rt.Must(json.Marshal(changed))}))
		edited[gap] = slices.Concat([]byte(`{"pickup":`), pickup, []byte(","), steps[gap][1:])
		outcome, err := play(edited, func(*controller.Loop) {})
		if value == string(memory[part]) && (err != nil || outcome.First != nil) {
			t.Fatalf("the loop's own memory gives %v, %v", outcome.First, err)
		}
		if _, errJSON := json.Marshal(outcome); errJSON != nil || err == nil && outcome.First == nil && outcome.Frames != last {
			t.Fatalf("%v: %v", outcome, errJSON)
		}
	})
}
