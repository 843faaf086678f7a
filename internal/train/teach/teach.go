// Package teach makes a pack from a folder of a user's pictures, and reports how good it is.
package teach

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"slices"
	"sync"
	"time"

	"example.org/saccade/fovea"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/train"
	"example.org/saccade/internal/train/experiment"
	"example.org/saccade/internal/train/labelled"
	"example.org/saccade/internal/train/scene"
	"example.org/saccade/models"
)

// Job is one teaching.
type Job struct {
	Dir, Out string
	Effort   float64 // scales the training; 1 is usual
	Turn     float64 // the most that a target may be tilted, in degrees
	Seed     uint64
	// What, unless empty, names an ONNX classifier to keep, which is fed as Feed says.
	What string
	Feed fovea.Opts

	Log      io.Writer
	Progress func(Progress)
	Note     func(string)
	// Skip is told of each picture that cannot be used. The others are still taught.
	Skip func(error)
}

// Run teaches, and writes the pack. Like train.Run it resumes from its checkpoints.
func Run(ctx context.Context, job Job) (*Report, error) {
	start := time.Now()
	if err := CheckOut(job.Out); err != nil {
		return nil, err
	}
	f, err := list(job.Dir, job.Out, job.Note)
	if err != nil {
		return nil, err
	}
	lesson := &train.Lesson{Labels: f.names()}
	if job.What != "" {
		file, err := os.ReadFile(job.What)
		if err != nil {
			return nil, err
		}
		if lesson.Classifier, err = train.NewClassifier(file, len(f.labels), job.Feed); err != nil {
			return nil, fmt.Errorf("%s: %w", job.What, err)
		}
	}
	e := job.experiment(len(f.labels))
	lesson.Fine = e.Train.What.Steps > experiment.Taught.Default().Train.What.Steps*3/2
	m := &meter{tell: job.Progress, shares: shares(e, lesson)}
	if err := f.read(ctx, m, job.Skip); err != nil {
		return nil, err
	}
	for _, note := range f.imbalance() {
		job.Note(note)
	}
	held, err := job.prepareScenes(ctx, f, lesson)
	if err != nil {
		return nil, err
	}
	e.Retina.Colour, e.Decision.Scan.Smallest = lesson.Learn.Colour, f.smallest(e.Decision.Scan)
	report := newReport(job.Out, f, held, lesson.Learn.Colour)
	err = train.Run(ctx, train.Job{
		Experiment: e, Lesson: lesson, Out: job.Out, More: sheetIn(job.Out), Progress: job.Log,
		Meter: func(stage string, total int) train.Meter { return m.stage(stage, total) },
		Review: func(pack *models.Pack) (map[string][]byte, error) {
			return report.examine(ctx, pack, lesson, e.Train.Samples, m)
		},
	})
	report.Seconds = math.Round(time.Since(start).Seconds())
	return report, err
}

// CheckOut refuses a folder that holds other things and no pack, or where one cannot be saved.
func CheckOut(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot write the pack: %w", err)
	}
	_, trained := train.Trained(dir)
	for _, entry := range entries {
		if !trained && !labelled.Litter(entry.Name()) {
			return fmt.Errorf("%s is no trained pack and holds %s: name a new folder with --out", dir, entry.Name())
		}
	}
	return train.Folder{Dir: dir, More: sheetIn(dir)}.Check()
}

// experiment returns the training's settings. It grows with the labels beyond five.
func (j *Job) experiment(labels int) experiment.Experiment {
	e, scale := experiment.Taught.Default(), j.Effort*min(max(float64(labels)/5, 1), math.Sqrt(float64(labels)))
	t := &e.Train
	if e.Seed = j.Seed; j.What != "" {
		t.Where.Steps = t.Where.Steps * 3 / 2
	}
	t.What.Steps, t.Where.Steps = max(int(scale*float64(t.What.Steps)), 1), max(int(scale*float64(t.Where.Steps)), 1)
	t.Samples = max(int(min(scale, math.Sqrt(scale), 4)*float64(t.Samples)), 10)
	return e
}

// shares says what each stage costs, in milliseconds of one core of a laptop.
func shares(e experiment.Experiment, l *train.Lesson) []share {
	t := e.Train
	where, what, samples := float64(t.Where.Steps*t.Where.Batch), float64(t.What.Steps*t.What.Batch), float64(t.Samples)
	if l.Fine {
		what *= 2.2
	}
	if l.Classifier != nil {
		return []share{{reading, 0}, {"accuracy map", 2 * samples}, {"Where", 1.6 * where}, {"calibration", 150 * samples}, {reporting, 40 * samples}}
	}
	return []share{{reading, 0}, {"Where", 1.3 * where}, {"What", 0.45 * what}, {"calibration", 50 * samples}, {reporting, 12 * samples}}
}

// prepareScenes gives the lesson its scenes, and returns each label's crops that are kept out of the training.
func (j *Job) prepareScenes(ctx context.Context, f *folder, lesson *train.Lesson) (held [][]*scene.Crop, err error) {
	learn := scene.Lesson{Places: f.places, Turn: j.Turn * math.Pi / 180, Colour: lesson.Classifier != nil && lesson.Classifier.Colour()}
	tune := learn
	for _, crops := range f.crops {
		learnt, kept := holdBack(crops)
		if held = append(held, kept); len(kept) == 0 {
			kept = learnt
		}
		learn.Crops, tune.Crops = append(learn.Crops, learnt), append(tune.Crops, kept)
		learn.Colour = learn.Colour || slices.ContainsFunc(crops, func(c *scene.Crop) bool { return c.Colourful })
	}
	tune.Colour, lesson.Key = learn.Colour, f.checksum(j.Turn, learn.Colour, j.Feed, j.What)
	if lesson.Learn, err = scene.NewObjects(ctx, learn, scene.Learn); err != nil {
		return nil, err
	}
	lesson.Tune, err = scene.NewObjects(ctx, tune, scene.Tune)
	return held, err
}

// leastToHoldBack is the fewest pictures of which a label can spare some.
const leastToHoldBack = 10

// holdBack keeps every fifth picture out of the training, or fewer of very many.
func holdBack(crops []*scene.Crop) (learn, held []*scene.Crop) {
	const most = 200
	every := max(5, len(crops)/most)
	for i, c := range crops {
		if len(crops) >= leastToHoldBack && i%every == 2 {
			held = append(held, c)
		} else {
			learn = append(learn, c)
		}
	}
	return learn, held
}

const (
	reading   = "reading"
	reporting = "report"
)

// Progress says how far a teaching has got.
type Progress struct {
	Event string  `json:"event"`
	Stage string  `json:"stage"`
	Done  float64 `json:"done"` // from 0 to 1
	// SecondsLeft is null until the training has begun.
	SecondsLeft *float64 `json:"seconds_left"`
}

func (p Progress) String() string {
	if p.SecondsLeft == nil {
		return p.Stage
	}
	return fmt.Sprintf("%s, about %v left", p.Stage, time.Duration(*p.SecondsLeft)*time.Second)
}

// share is a stage's expected part of the time, in any unit.
type share struct {
	stage string
	cost  float64
}

// meter joins the stages' progress into one.
type meter struct {
	shares []share // in order
	tell   func(Progress)

	mu     sync.Mutex
	began  time.Time // after the reading, whose speed says nothing of the rest
	worked float64   // since then; what a checkpoint saves is not
	told   time.Time
}

// stageMeter is a train.Meter.
type stageMeter struct {
	*meter
	index, total, done int
}

func (m *meter) stage(name string, total int) *stageMeter {
	if name != reading && m.began.IsZero() {
		m.began = time.Now()
	}
	m.told = time.Time{}
	return &stageMeter{meter: m, index: slices.IndexFunc(m.shares, func(s share) bool { return s.stage == name }), total: total}
}

func (s *stageMeter) Describe(string) {}

func (s *stageMeter) Add(steps int) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.done += steps
	cost, all, left := s.shares[s.index].cost, 0.0, 0.0
	if s.worked += cost * float64(steps) / float64(s.total); time.Since(s.told) < time.Second {
		return nil
	}
	for i, other := range s.shares {
		all, left = all+other.cost, left+other.cost*float64(count(i > s.index))
	}
	left += cost * (1 - float64(s.done)/float64(s.total))
	p := Progress{Event: "progress", Stage: s.shares[s.index].stage, Done: events.Round(1-left/all, 3)}
	if s.index == 0 {
		p.Stage = fmt.Sprintf("%s %d of %d", reading, s.done, s.total)
	} else if s.worked > all/100 {
		p.SecondsLeft = new(events.Round(time.Since(s.began).Seconds()*left/s.worked, 0))
	}
	s.told = time.Now()
	s.tell(p)
	return nil
}
