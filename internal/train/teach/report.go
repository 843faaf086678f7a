package teach

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/train"
	"example.org/saccade/internal/train/scene"
	"example.org/saccade/internal/train/seekers"
	"example.org/saccade/models"
)

// Report is the event that ends a teaching.
type Report struct {
	Event  string  `json:"event"`
	Pack   string  `json:"pack"`
	Colour bool    `json:"colour"`
	Labels []Score `json:"labels"`
	// Accuracy is the share of held-back pictures that are found and named, or null if there are none.
	Accuracy   *float64    `json:"accuracy"`
	Confusions []Confusion `json:"confusions"`
	// FalseFinds of Empties scenes with no target gave a find.
	FalseFinds int     `json:"false_finds"`
	Empties    int     `json:"empties"`
	Sheet      string  `json:"sheet"`
	Seconds    float64 `json:"seconds"`

	accuracyMap map[string][]float64
}

// Score is how one label does when its pictures are put into new scenes. They are
// those that were held back or, if none were, those that it learnt from.
type Score struct {
	Label    string `json:"label"`
	Pictures int    `json:"pictures"`
	HeldBack int    `json:"held_back"`
	Trials   int    `json:"trials"`
	Right    int    `json:"right"`
	Missed   int    `json:"missed"`
}

// Confusion counts the trials in which one label was found and taken for another.
type Confusion struct {
	Label string `json:"label"`
	As    string `json:"as"`
	Times int    `json:"times"`
}

// trial is one search of the examination.
type trial struct {
	crop     *scene.Crop // nil in an empty scene
	found    string      // the label with which it was, if it was
	presence float64
	view     *image.RGBA // of the target or, in an empty scene, of the likeliest place
}

func newReport(out string, f *folder, held [][]*scene.Crop, colour bool) *Report {
	r := &Report{Event: "taught", Pack: out, Colour: colour, Confusions: []Confusion{}, Sheet: filepath.Join(out, SheetFile)}
	for i, s := range f.labels {
		r.Labels = append(r.Labels, Score{Label: s.Label, Pictures: len(f.crops[i]), HeldBack: len(held[i])})
	}
	return r
}

// examine searches new scenes, fills in the report and returns the contact sheet.
func (r *Report) examine(ctx context.Context, pack *models.Pack, lesson *train.Lesson, samples int, m *meter) (map[string][]byte, error) {
	const stream = 5 << 48 // apart from those of the training
	var trials []trial
	for _, crops := range lesson.Tune.Crops {
		for i := range max(len(crops), samples/2/len(r.Labels), 1) {
			trials = append(trials, trial{crop: crops[i%len(crops)]})
		}
	}
	trials = append(trials, make([]trial, samples/3)...)
	manifest, bar := pack.Manifest(), m.stage(reporting, len(trials))
	err := seekers.Each(ctx, pack, controller.DefaultOpts(&manifest), len(trials), func(seeker *controller.Seeker, i int) error {
		t, size := &trials[i], train.TrialSize
		if t.crop == nil {
			size = scene.FrameSize
		}
		s := lesson.Tune.Trial(rand.New(rand.NewPCG(0, stream+uint64(i))), size, t.crop)
		frame := s.Frame()
		result, err := seeker.Picture(&frame)
		if err != nil {
			return err
		}
		a := result.Answers[0]
		at := a.Gaze
		if t.crop != nil {
			at = s.Marks[0].Gaze(manifest.TargetHeight)
		}
		if a.Found && near(a.Gaze, at, manifest.TargetHeight) {
			t.found = a.Guess
		}
		t.presence, t.view = a.Presence, thumbnail(&frame, at, manifest.TargetHeight)
		return bar.Add(1)
	})
	if err != nil {
		return nil, err
	}
	r.tally(trials)
	r.accuracyMap, _ = manifest.Training["accuracy_map"].(map[string][]float64)
	sheet, err := drawSheet(r, lesson, trials)
	return map[string][]byte{SheetFile: sheet}, err
}

// near reports whether an answer is within a quarter of a target's length, and a factor of 1.5 of its size.
func near(answer, target camera.Gaze, length float64) bool {
	return target.To(answer).Length() < length/4 && math.Abs(math.Log(answer.Scale/target.Scale)) < math.Log(1.5)
}

func (r *Report) tally(trials []trial) {
	confused, right, held := map[Confusion]int{}, 0, 0
	for _, t := range trials {
		if t.crop == nil {
			r.Empties, r.FalseFinds = r.Empties+1, r.FalseFinds+count(t.found != "")
			continue
		}
		s := &r.Labels[t.crop.Label]
		s.Trials, s.Right, s.Missed = s.Trials+1, s.Right+count(t.found == s.Label), s.Missed+count(t.found == "")
		if t.found != "" && t.found != s.Label {
			confused[Confusion{Label: s.Label, As: t.found}]++
		}
		if s.HeldBack > 0 {
			right, held = right+count(t.found == s.Label), held+1
		}
	}
	if held > 0 {
		r.Accuracy = new(events.Round(float64(right)/float64(held), 3))
	}
	for c, times := range confused {
		r.Confusions = append(r.Confusions, Confusion{c.Label, c.As, times})
	}
	slices.SortFunc(r.Confusions, func(a, b Confusion) int {
		return cmp.Or(b.Times-a.Times, strings.Compare(a.Label, b.Label), strings.Compare(a.As, b.As))
	})
}

func (r *Report) String() string {
	const mostConfusions = 8
	kind := "grey"
	if r.Colour {
		kind = "colour"
	}
	var text strings.Builder
	fmt.Fprintf(&text, "Taught %s in %s, in %.0f s.\n\n", events.Count(len(r.Labels), "label"), kind, r.Seconds)
	table, few := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0), false
	fmt.Fprintln(table, "label\tpictures\theld back\tright in new scenes\tmissed")
	for _, s := range r.Labels {
		fmt.Fprintf(table, "%s\t%d\t%d\t%d of %d%s\t%d\n", s.Label, s.Pictures, s.HeldBack, s.Right, s.Trials, strings.Repeat("*", count(s.HeldBack == 0)), s.Missed)
		few = few || s.HeldBack == 0
	}
	_ = table.Flush() // into memory
	if few {
		fmt.Fprintf(&text, "* Its own pictures. With under %d there are too few to say how it does on others.\n", leastToHoldBack)
	}
	if text.WriteString("\n"); r.Accuracy != nil {
		fmt.Fprintf(&text, "Accuracy on held-back pictures: %.1f%% found and named.\n", 100**r.Accuracy)
	}
	var confusions []string
	for _, c := range r.Confusions[:min(len(r.Confusions), mostConfusions)] {
		confusions = append(confusions, fmt.Sprintf("%s as %s (%d)", c.Label, c.As, c.Times))
	}
	if len(r.Labels) > 1 {
		fmt.Fprintf(&text, "Confusions: %s.\n", cmp.Or(strings.Join(confusions, ", "), "none"))
	}
	if shifts := r.accuracyMap["shifts"]; shifts != nil {
		text.WriteString("The classifier's accuracy, by how far off centre a target is, in its lengths:")
		for i, shift := range shifts {
			fmt.Fprintf(&text, "  %g: %.0f%%", shift, 100*r.accuracyMap["by_shift"][i])
		}
		text.WriteString("\n")
	}
	fmt.Fprintf(&text, "False finds: %d in %d scenes with no target.\n", r.FalseFinds, r.Empties)
	fmt.Fprintf(&text, "Contact sheet: %s\nUse the pack with --models %s", events.Printable(r.Sheet), events.Printable(asFolder(r.Pack)))
	return text.String()
}

// asFolder keeps a folder's name from being read as that of a built-in pack.
func asFolder(path string) string {
	if filepath.Base(path) == path {
		return "./" + path
	}
	return path
}
