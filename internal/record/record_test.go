package record_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/process/must"
	"example.org/saccade/internal/record"
	rt "example.org/saccade/internal/record/recordtest"
	"example.org/saccade/internal/record/replay"
	"example.org/saccade/models/builtin"
)

// noise returns a frame of random pixels, whose rows are padded.
func noise(format camera.Format, width, height int, seq uint64) camera.Frame {
	f := camera.Frame{Format: format, Width: width, Height: height, Seq: seq, Orientation: camera.Orientation(seq % 8)}
	for i := range f.Planes {
		f.Planes[i] = camera.Plane{Pix: make([]byte, (3*width+5)*height), Stride: 3*width + 5}
		_, _ = rand.NewChaCha8([32]byte{byte(seq), byte(i)}).Read(f.Planes[i].Pix)
	}
	return f
}

// film is a source of so many frames.
type film struct {
	frames, given uint64
	frame         func(seq uint64) (camera.Frame, error)
}

func (f *film) Next(context.Context) (camera.Frame, error) {
	if f.given++; f.given > f.frames {
		return camera.Frame{}, io.EOF
	}
	return f.frame(f.given - 1)
}

func (*film) Close() error { return nil }

func greyFilm(frames uint64) *film {
	return &film{frames: frames, frame: func(seq uint64) (camera.Frame, error) { return noise(camera.Grey, 32, 24, seq), nil }}
}

// take records a film, which must run to its end whatever befalls the recording.
func take(t testing.TB, disk record.Disk, source *film, o record.Opts) (troubles []error, err error) {
	loop := controller.Loop{Seeker: rt.Seeker(t, builtin.Digits), Source: source}
	if o.Trouble = func(err error) { troubles = append(troubles, err) }; o.Limit == 0 {
		o.Limit = record.GB
	}
	recorder := must.Get(record.Start(disk, &loop, o))
	recorder.Event(events.NewFault(errors.New("an event")))
	if err := loop.Run(t.Context()); err != nil || source.given <= source.frames {
		t.Fatalf("the loop ended after %d frames: %v", source.given, err)
	}
	err = recorder.Close()
	return troubles, err
}

func replays(t *testing.T, folder string, end record.End) replay.Outcome {
	t.Helper()
	outcome, err := rt.Replay(t, os.DirFS(folder), replay.Opts{})
	if err != nil || outcome.First != nil || outcome.End != end {
		t.Fatalf("%v; %v; it should end as %q", outcome, err, end)
	}
	return outcome
}

// mixedFilm changes its format or size every other frame, and has a stall and a bad frame.
func mixedFilm(width int) *film {
	start := time.Now()
	return &film{frames: 14, frame: func(seq uint64) (camera.Frame, error) {
		f := noise(camera.Format(seq/2%3), width+int(seq/6), width*3/4+int(seq/6), seq)
		f.Captured = start.Add(time.Duration(seq) * 33333333)
		return f, map[uint64]error{12: camera.ErrStalled, 13: &camera.BadFrameError{Err: errors.New("torn")}}[seq]
	}}
}

func TestEveryKindOfFrameComesBackExactly(t *testing.T) {
	folder, source := t.TempDir(), mixedFilm(40)
	must.Get(take(t, record.Folder(folder), source, record.Opts{}))
	reader := must.Get(record.Open(os.DirFS(folder)))
	defer reader.Close()
	first, _ := source.frame(0)
	for seq := range uint64(12) {
		want, _ := source.frame(seq)
		got := must.Get(reader.Next()).Frame.Pixels
		if got.Format != want.Format || got.Seq != seq || got.Orientation != want.Orientation || !reflect.DeepEqual(got.RGBA(), want.RGBA()) ||
			got.Captured.Sub(record.Epoch) != want.Captured.Sub(first.Captured) {
			t.Errorf("frame %d has changed", seq)
		}
	}
	if stall, bad := must.Get(reader.Next()), must.Get(reader.Next()); stall.Stall == "" || bad.BadFrame != "torn" {
		t.Errorf("%+v, %+v", stall, bad)
	}
	if text := must.Get(os.ReadFile(filepath.Join(folder, record.EventsFile))); !bytes.Contains(text, []byte("an event")) {
		t.Errorf("the events are %q", text)
	}
	replays(t, folder, record.Finished)
}

func TestARecordingStopsAtItsLimit(t *testing.T) {
	folder := t.TempDir()
	const limit = 700_000
	troubles, err := take(t, record.Folder(folder), greyFilm(100), record.Opts{Limit: limit})
	size := int64(0)
	for _, file := range snapshot(folder) {
		size += int64(len(file.Data))
	}
	if err != nil || len(troubles) != 1 || !errors.Is(troubles[0], record.ErrLimit) || size > limit || size < limit-2000 {
		t.Errorf("%d bytes; %v; %v", size, troubles, err)
	}
	replays(t, folder, record.AtLimit)
}

// A disk that fills up leaves half a write, as a kill can.
func TestAFullDiskStopsOnlyTheRecordingAtAnyWrite(t *testing.T) {
	for _, live := range []bool{false, true} {
		for room := range int32(10) {
			var writes atomic.Int32
			folder := t.TempDir()
			troubles, err := take(t, rt.Disk{Folder: record.Folder(folder), Before: func(int) error {
				return map[bool]error{true: syscall.ENOSPC}[writes.Add(1) > room]
			}}, greyFilm(4), record.Opts{Live: live})
			if !errors.Is(err, syscall.ENOSPC) || len(troubles) != 1 {
				t.Fatalf("after %d writes: %v; %v", room, troubles, err)
			}
			// The pack, the header and the event take five writes, and each step two.
			if frames := int(room-5) / 2; frames > 0 && replays(t, folder, record.CutOff).Frames != frames {
				t.Errorf("after %d writes it lacks some of %d frames", room, frames)
			}
		}
	}
}

func TestASlowDiskMakesGapsAndNeverDelaysALiveLoop(t *testing.T) {
	folder := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		const interval = time.Second / 30
		var start time.Time
		source := &film{frames: 200, frame: func(seq uint64) (camera.Frame, error) {
			if seq == 0 {
				start = time.Now()
			} else if late := time.Since(start) - time.Duration(seq)*interval; late != 0 {
				t.Fatalf("frame %d is asked for %v late", seq, late)
			}
			time.Sleep(interval)
			return noise(camera.Grey, 32, 24, seq), nil
		}}
		disk := rt.Disk{Folder: record.Folder(folder), Before: func(int) error { time.Sleep(30 * time.Millisecond); return nil }}
		if troubles, err := take(t, disk, source, record.Opts{Live: true}); err != nil || len(troubles) != 1 {
			t.Errorf("%v; %v", troubles, err)
		}
	})
	// It is in its second gap when the run ends.
	if outcome := replays(t, folder, record.Finished); outcome.Gaps != 2 || outcome.Frames+int(outcome.Missing) != 200 {
		t.Error(outcome)
	}
}

func TestNothingIsRecordedOver(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "run")
	first, second := must.Get(record.NewFolder(path)), must.Get(record.NewFolder(path))
	must.Get(take(t, first, greyFilm(2), record.Opts{}))
	before := snapshot(path)
	_, late := record.Start(second, &controller.Loop{Seeker: rt.Seeker(t, builtin.Digits)}, record.Opts{Limit: record.GB})
	if _, err := record.NewFolder(path); err == nil || !errors.Is(late, fs.ErrExist) || !reflect.DeepEqual(before, snapshot(path)) {
		t.Errorf("%v; %v", err, late)
	}
}

func TestSizes(t *testing.T) {
	for text, want := range map[string]record.Size{"500MB": 5e8, "1.5gb": 15e8, "2 GB": 2e9, "": 0, "12": 0, "0.1MB": 0, "-1GB": 0, "NaNGB": 0, "infMB": 0} {
		var got record.Size
		if err := got.UnmarshalText([]byte(text)); got != want || (err != nil) != (want == 0) {
			t.Errorf("%q: %v, %v", text, got, err)
		}
	}
}

func snapshot(folder string) fstest.MapFS {
	files := fstest.MapFS{}
	_ = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() {
			files[name] = &fstest.MapFile{Data: must.Get(os.ReadFile(filepath.Join(folder, name)))}
		}
		return nil
	})
	return files
}

func FuzzReader(f *testing.F) {
	folder := f.TempDir()
	must.Get(take(f, record.Folder(folder), mixedFilm(4), record.Opts{}))
	seed := snapshot(folder)
	header, steps, frames := string(seed[record.HeaderFile].Data), string(seed[record.StepsFile].Data), seed["frames-001.y4m"].Data
	f.Add(header, steps, frames)
	f.Add(header, steps[:len(steps)/2], frames[:len(frames)-3])
	f.Add(header, strings.ReplaceAll(steps, `"width":4`, `"width":65536`), frames)
	f.Add(header, `{"step":7,"pickup":{"search":{},"memory":{}},"orders":[{"command":"use"}],"stall":"x"}`+"\n", frames)
	f.Add(string(must.Get(os.ReadFile("replay/testdata/rig/"+record.HeaderFile))), steps, frames)
	f.Fuzz(func(t *testing.T, header, steps string, frames []byte) {
		files := fstest.MapFS{record.HeaderFile: {Data: []byte(header)}, record.StepsFile: {Data: []byte(steps)}, "frames-001.y4m": {Data: frames}}
		for name, file := range seed {
			if files[name] == nil {
				files[name] = file
			}
		}
		reader, err := record.Open(files)
		if err != nil {
			return
		}
		defer reader.Close()
		for step, err := reader.Next(); err == nil; step, err = reader.Next() {
			if step.Frame != nil && step.Frame.Pixels.Check() != nil {
				t.Fatalf("step %d has a frame that cannot be searched", step.Index)
			}
		}
	})
}
