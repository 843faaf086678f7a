// Package paper measures a pack on the paper's grid of conditions, beside the
// published values and the baselines.
package paper

import (
	"context"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"io"
	"math"
	"slices"

	"example.org/saccade/camera"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/process/parallel"
	"example.org/saccade/internal/process/progress"
	"example.org/saccade/internal/sim/display"
	"example.org/saccade/internal/sim/mnist"
	"example.org/saccade/internal/sim/score"
	"example.org/saccade/internal/train/experiment"
	"example.org/saccade/internal/train/labelled"
	"example.org/saccade/models"
)

// Method names a way of arriving at a guess.
type Method string

// The methods besides a fixed number of saccades.
const (
	StoppingRule  Method = "stopping rule"
	RandomSaccade Method = "random saccade"
	Exhaustive    Method = "exhaustive"
	Told          Method = "told the position"
	ToldOnce      Method = "told, one look" // under the Scan rule, where Told may take more
)

// After is the method that answers after exactly so many saccades.
func After(saccades int) Method { return Method(events.Count(saccades, "saccade")) }

// Job is one evaluation.
type Job struct {
	Experiment experiment.Experiment
	Pack       *models.Pack
	Digits     []mnist.Digit
	HeldBack   bool      // Digits are training digits, not test digits
	Pictures   string    // unless empty, the folder that Digits come from; their labels then index the pack's
	Fixations  io.Writer // gets every fixation, as CSV
	Progress   io.Writer
}

// Scans reports whether the pack searches over scale too. The paper's baselines,
// which look at one scale, then say nothing about it.
func (j *Job) Scans() bool { return j.Experiment.Decision.AnySize() }

func (j *Job) methods() []Method {
	if j.Scans() {
		return []Method{StoppingRule, Told, ToldOnce}
	}
	methods := []Method{After(0)}
	for _, n := range slices.Sorted(slices.Values(j.Experiment.Eval.Saccades)) {
		methods = append(methods, After(n))
	}
	return append(methods, StoppingRule, RandomSaccade, Exhaustive, Told)
}

// Report is the result of an evaluation.
type Report struct {
	Job       Job
	Methods   []Method
	Contrasts []Contrast
	Overall   score.Tally // of the stopping rule
}

// Contrast is the results at one contrast.
type Contrast struct {
	Contrast float64
	Cells    []Cell
	Tally    score.Tally // of the stopping rule
}

// Cell is the results at one contrast and eccentricity.
type Cell struct {
	Eccentricity float64
	Accuracy     map[Method]score.Rate
	Tally        score.Tally // of the stopping rule
	// Landings holds each first saccade, turned so that its digit lies to the right.
	Landings []camera.Offset
}

// Run measures every cell, on all cores.
func Run(ctx context.Context, job Job) (_ *Report, err error) {
	e := job.Experiment.Eval
	var workers []*worker
	defer func() {
		for _, w := range workers {
			err = errors.Join(err, w.eye.Close())
		}
	}()
	for range parallel.Workers(e.Trials) {
		w, err := newWorker(&job)
		if err != nil {
			return nil, err
		}
		workers = append(workers, w)
	}
	r := &Report{Job: job, Methods: job.methods()}
	log := newFixationLog(job.Fixations)
	bar := progress.New(job.Progress, "trials", len(e.Contrasts)*len(e.Eccentricities)*e.Trials)
	outcomes := make([]outcome, e.Trials)
	for _, contrast := range e.Contrasts {
		row := Contrast{Contrast: contrast}
		for _, eccentricity := range e.Eccentricities {
			condition := display.Condition{Contrast: contrast, Eccentricity: eccentricity, Absent: e.Absent, Lens: e.Lens}
			err := parallel.Each(ctx, e.Trials, func(worker, trial int) (err error) {
				outcomes[trial], err = workers[worker].run(condition, trial)
				return errors.Join(err, bar.Add(1))
			})
			if err != nil {
				return nil, err
			}
			cell := Cell{Eccentricity: eccentricity, Accuracy: map[Method]score.Rate{}}
			for trial, o := range outcomes {
				cell.add(o)
				row.Tally.Add(o.result, o.truth)
				r.Overall.Add(o.result, o.truth)
				log.write(condition, trial, o)
			}
			row.Cells = append(row.Cells, cell)
		}
		r.Contrasts = append(r.Contrasts, row)
	}
	log.Flush()
	if err := log.Error(); err != nil {
		return nil, fmt.Errorf("fixations: %w", err)
	}
	return r, nil
}

func (c *Cell) add(o outcome) {
	c.Tally.Add(o.result, o.truth)
	for method, guess := range o.guesses {
		rate := c.Accuracy[method]
		rate.Add(guess == o.truth[0].Label)
		c.Accuracy[method] = rate
	}
	if len(o.forced) > 1 {
		digit, x, y := middle.To(o.truth[0].At), o.forced[1].X-middle.X, o.forced[1].Y-middle.Y
		sin, cos := math.Sincos(math.Atan2(digit.Y, digit.X))
		c.Landings = append(c.Landings, camera.Offset{X: x*cos + y*sin, Y: y*cos - x*sin})
	}
}

// Mean returns a method's trials at all eccentricities together.
func (c *Contrast) Mean(m Method) (all score.Rate) {
	for _, cell := range c.Cells {
		all.Hits, all.Tries = all.Hits+cell.Accuracy[m].Hits, all.Tries+cell.Accuracy[m].Tries
	}
	return all
}

// ShowPictures replaces the job's digits with the pictures in a folder's subfolders.
// Each is fitted into a digit's box, in grey on black.
func (j *Job) ShowPictures(ctx context.Context, dir string) error {
	labels := j.Pack.Manifest().Labels
	files, err := labelled.List(dir, labels)
	if err != nil {
		return err
	}
	j.Digits, j.Pictures = make([]mnist.Digit, len(files)), dir
	return parallel.Each(ctx, len(files), func(_, i int) error {
		picture, err := files[i].Read(mnist.Side)
		if err != nil {
			return err
		}
		j.Digits[i] = mnist.Digit{Ink: new([mnist.Side * mnist.Side]byte), Label: slices.Index(labels, files[i].Label)}
		box := j.Digits[i].Picture()
		draw.Draw(box, picture.Rect.Add(box.Rect.Max.Sub(picture.Rect.Max).Div(2)), picture, image.Point{}, draw.Src)
		if slices.Max(box.Pix) == 0 {
			return fmt.Errorf("%s is all black, and the paper's display shows only what is light", files[i].Path)
		}
		return nil
	})
}

var publishedEccentricities = []float64{4, 8.5, 13, 17.5, 22, 26.5, 31, 35.5, 40}

// publishedAccuracy is what Daucé and Perrinet measured, at 1000 trials a cell, by
// contrast and number of saccades.
var publishedAccuracy = map[float64]map[Method][9]float64{
	0.7: {
		After(0): {.899, .756, .532, .287, .159, .104, .102, .112, .111},
		After(1): {.900, .879, .859, .782, .777, .724, .714, .672, .628},
		After(5): {.886, .866, .872, .854, .842, .833, .823, .800, .740},
	},
	0.5: {
		After(0): {.823, .699, .478, .306, .151, .108, .127, .105, .111},
		After(1): {.833, .811, .762, .717, .660, .625, .566, .537, .422},
		After(5): {.805, .780, .787, .752, .737, .686, .651, .602, .523},
	},
	0.3: {
		After(0): {.528, .455, .342, .182, .131, .103, .103, .115, .093},
		After(1): {.538, .512, .466, .397, .368, .318, .252, .234, .164},
		After(5): {.476, .470, .462, .404, .347, .341, .319, .288, .204},
	},
}

// Published returns the paper's accuracy for a cell, or nil if it has none for
// these conditions.
func (r *Report) Published(contrast, eccentricity float64, m Method) *float64 {
	row, ok := publishedAccuracy[contrast][m]
	e, i := r.Job.Experiment, slices.Index(publishedEccentricities, eccentricity)
	if !ok || i < 0 || e.Clutter != display.PaperClutter || e.Eval.Lens || r.Job.Pictures != "" {
		return nil
	}
	return &row[i]
}
