package replay_test

import (
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"example.org/saccade/internal/process/must"
	"example.org/saccade/internal/record"
	rt "example.org/saccade/internal/record/recordtest"
	"example.org/saccade/internal/record/replay"
	"example.org/saccade/models/builtin"
)

var recordings = flag.String("recordings", "", "also replay the folders that this `pattern` matches, such as those from another processor")

// sample returns the recording in testdata, in memory. It has no copy of its pack.
// docs/recording.md says how to make it anew.
func sample() (fstest.MapFS, replay.Opts) {
	folder, files := os.DirFS("testdata/rig"), fstest.MapFS{}
	for _, name := range must.Get(fs.Glob(folder, "*")) {
		files[name] = &fstest.MapFile{Data: must.Get(fs.ReadFile(folder, name))}
	}
	return files, replay.Opts{Pack: must.Get(builtin.Load(builtin.Digits))}
}

func TestRecordingsReplay(t *testing.T) {
	check := func(name string, folder fs.FS, o replay.Opts) {
		t.Run(name, func(t *testing.T) {
			outcome, err := rt.Replay(t, folder, o)
			if t.Log(outcome); err != nil || outcome.First != nil {
				t.Error(outcome.First, err)
			}
		})
	}
	files, opts := sample()
	check("sample", files, opts)
	for _, folder := range must.Get(filepath.Glob(*recordings)) {
		check(filepath.Base(folder), os.DirFS(folder), replay.Opts{})
	}
}

func TestAnotherPackDiffers(t *testing.T) {
	files, opts := sample()
	opts.Pack = must.Get(builtin.Load(builtin.Clutter))
	stopped := must.Get(rt.Replay(t, files, opts))
	opts.KeepGoing = true
	whole := must.Get(rt.Replay(t, files, opts))
	if stopped.Differing != 1 || stopped.End != "" || whole.Differing < 2 || whole.End != record.Finished || whole.First.Step != stopped.First.Step {
		t.Errorf("%v, and then %v", stopped, whole)
	}
}

// edit returns a change to the first match of a pattern's one group.
func edit(file, pattern string, change func(string) string) func(fstest.MapFS) {
	return func(files fstest.MapFS) {
		text := string(files[file].Data)
		at := regexp.MustCompile(pattern).FindStringSubmatchIndex(text)
		files[file].Data = []byte(text[:at[2]] + change(text[at[2]:at[3]]) + text[at[3]:])
	}
}

func set(file, pattern, to string) func(fstest.MapFS) {
	return edit(file, pattern, func(string) string { return to })
}

// add changes a number that follows a pattern in the steps.
func add(pattern string, more float64) func(fstest.MapFS) {
	return edit(record.StepsFile, pattern+`(-?[\d.]+)`, func(number string) string {
		return strconv.FormatFloat(must.Get(strconv.ParseFloat(number, 64))+more, 'f', -1, 64)
	})
}

func TestTamperingIsNamed(t *testing.T) {
	const steps, header, frames = record.StepsFile, record.HeaderFile, "frames-001.y4m"
	const track, move = `"decision":"track","label":"\d","x":`, `"decision":"move","pan":`
	for name, c := range map[string]struct {
		tamper func(fstest.MapFS)
		want   string
	}{
		"a place, a little":    {add(track, 0.5), "within 50% of the tolerance"},
		"a place":              {add(track, 1.5), "Recorded: following"},
		"a move, a little":     {add(move, 0.1), "within 50% of the tolerance"},
		"a move":               {add(move, 0.3), "Recorded: a move"},
		"a speed":              {add(`"decision":"move"[^}]*"velocity":\[`, 3), "Recorded: a move"},
		"a confidence":         {add(`"confidence":`, -0.03), "Recorded: found"},
		"a label":              {set(steps, `"label":"(\d)"`, "x"), "Recorded: found x"},
		"a decision less":      {set(steps, `(,"decisions":.*)}`, ""), "step 0, frame 0 differs. Recorded: no decision"},
		"a decision more":      {set(steps, `()\]}\n`, `,{"decision":"rest"}`), "Replayed: no decision"},
		"a pose":               {add(`"state":"arrived","pan":`, 5), "differs"},
		"a command":            {set(steps, `"step":20,()`, `"orders":[{"command":"stop"}],`), "step 20, frame"},
		"a setting":            {set(header, `"field_of_view": ([\d.]+)`, "50"), "differs"},
		"a head that gives up": {set(steps, `"head":{()`, `"fault":"on fire","fatal":true,`), "Replayed: failure (on fire)"},
		"a step less":          {set(steps, `({"step":3,.*\n)`, ""), "line 4: step 4 comes where step 3 should"},
		"a memory":             {set(steps, `"step":3,()`, `"pickup":{"search":{},"memory":{}},`), "step 3: cannot pick up"},
		"no JSON":              {set(steps, `"step":3(,)`, ""), "steps.jsonl line 4: invalid character"},
		"no steps":             {set(steps, `(?s)(.*)`, ""), "no frames at all"},
		"a later format":       {set(header, `"version": (1)`, "2"), "format version 2"},
		"a pixel":              {func(f fstest.MapFS) { f[frames].Data[100]++ }, "for step 0: the pixels are damaged"},
		"the frames cut":       {func(f fstest.MapFS) { f[frames].Data = f[frames].Data[:100] }, "cut short"},
		"the frames gone":      {func(f fstest.MapFS) { delete(f, frames) }, "does not exist"},
	} {
		t.Run(name, func(t *testing.T) {
			files, opts := sample()
			c.tamper(files)
			outcome, err := rt.Replay(t, files, opts)
			said := outcome.String()
			if err != nil {
				said = err.Error()
			} else if outcome.First != nil {
				said = outcome.First.Error()
			}
			if !strings.Contains(said, c.want) {
				t.Errorf("it says %q", said)
			}
		})
	}
}
