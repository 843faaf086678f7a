// Package boxes checks ways of finding targets against boxes that somebody has
// drawn on pictures or on frames of a video.
package boxes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/camera/capture"
	"example.org/saccade/controller"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/numeric"
	"example.org/saccade/internal/process/progress"
	"example.org/saccade/internal/sim/score"
)

// Unsure is the label of a box that it is no fault to find or to miss.
const Unsure = "?"

// Box is a label and a rectangle, by its top left corner, in pixels.
type Box struct {
	Label               string
	X, Y, Width, Height float64
}

// Around returns the box with a given centre.
func Around(label string, x, y, width, height float64) Box {
	return Box{label, x - width/2, y - height/2, width, height}
}

func (b Box) centre() (x, y float64) { return b.X + b.Width/2, b.Y + b.Height/2 }

// Find is where a method sees a target, and how strongly, on a scale of its own.
type Find struct {
	Box
	Score float64
}

// StrongestFirst orders finds.
func StrongestFirst(a, b Find) int { return cmp.Compare(b.Score, a.Score) }

// verdict is a find that counts, for its method or against it.
type verdict struct {
	Find
	right bool
}

// judge gives each box to the strongest find that fits it, so the verdicts on the
// finds above any threshold do not depend on those below.
func judge(truth []Box, finds []Find) (verdicts []verdict) {
	const heightFactor = 1.5
	free := slices.Clone(truth)
	claim := func(f Find, fits func(Box) bool) bool {
		best, least := -1, math.Inf(1)
		x, y := f.centre()
		for i, b := range free {
			bx, by := b.centre()
			if d := math.Hypot(x-bx, y-by); d < least && fits(b) && math.Abs(x-bx) <= b.Width/2 && math.Abs(y-by) <= b.Height/2 {
				best, least = i, d
			}
		}
		if best >= 0 {
			free = slices.Delete(free, best, best+1)
		}
		return best >= 0
	}
	for _, f := range slices.SortedStableFunc(slices.Values(finds), StrongestFirst) {
		right := claim(f, func(b Box) bool {
			return b.Label == f.Label && f.Height <= heightFactor*b.Height && b.Height <= heightFactor*f.Height
		})
		if right || !claim(f, func(b Box) bool { return b.Label == Unsure }) {
			verdicts = append(verdicts, verdict{f, right})
		}
	}
	return verdicts
}

// count returns how many finds that reach a threshold are right, and how many false.
func count(verdicts []verdict, threshold float64) (right, wrong int) {
	for _, v := range verdicts {
		if v.Score >= threshold && v.right {
			right++
		} else if v.Score >= threshold {
			wrong++
		}
	}
	return right, wrong
}

// forgiven is how many false finds a threshold chosen in hindsight may let through.
const forgiven = 2

// hindsight returns the highest of the thresholds that give the most right finds
// with no more false ones than are forgiven. It is infinite if none gives any.
func hindsight(verdicts []verdict) float64 {
	best := math.Inf(1)
	for _, v := range verdicts {
		if v.right && v.Score < best {
			if _, wrong := count(verdicts, v.Score); wrong <= forgiven {
				best = v.Score
			}
		}
	}
	return best
}

// Method is a way of finding targets.
type Method struct {
	Name string
	// Threshold is the usual least score of a find. With 0, the method has applied its
	// own, and gets no other in hindsight.
	Threshold float64
	// Prepare brings a frame into the form that the method reads, which is not timed.
	Prepare func(*camera.Frame) Search
}

// Search finds all targets in one frame.
type Search func() ([]Find, error)

// Pack returns the method of a seeker that reports all targets.
func Pack(seeker *controller.Seeker) Method {
	return Method{Name: "pack " + seeker.Traits().Name, Prepare: func(frame *camera.Frame) Search {
		return func() (finds []Find, err error) {
			result, err := seeker.Picture(frame)
			for _, a := range result.Answers {
				if a.Found {
					finds = append(finds, Find{Around(a.Guess, a.Box.X, a.Box.Y, a.Box.Width, a.Box.Height), a.Confidence})
				}
			}
			return finds, err
		}
	}}
}

// Result is one method's at one threshold.
type Result struct {
	Event  string `json:"event"`
	Method string `json:"method"`
	// Threshold is null for a pack, and when none in hindsight gives a right find.
	Threshold  *float64 `json:"threshold"`
	Hindsight  bool     `json:"hindsight"`
	Frames     int      `json:"frames"`
	Boxes      int      `json:"boxes"`
	Right      int      `json:"right"`
	Recall     *float64 `json:"recall"`
	FalseFinds int      `json:"false_finds"`
	Micros     float64  `json:"micros"` // the median of a frame
}

func (r Result) String() string {
	name := events.Printable(r.Method)
	switch {
	case r.Hindsight && r.Threshold == nil:
		return fmt.Sprintf("%s: no threshold finds a box with at most %d false finds", name, forgiven)
	case r.Hindsight:
		name += fmt.Sprintf(" at %.3g, the best in hindsight with at most %d false finds", *r.Threshold, forgiven)
	case r.Threshold != nil:
		name += fmt.Sprintf(" at the usual %g", *r.Threshold)
	}
	return fmt.Sprintf("%s: %v found, %s in %s, %.1f ms a frame", name, score.Rate{Hits: r.Right, Tries: r.Boxes},
		events.Count(r.FalseFinds, "false find"), events.Count(r.Frames, "frame"), r.Micros/1000)
}

// Check runs the methods in turn, on one thread, on each of the sheet's pictures,
// which must be among the files.
func (s *Sheet) Check(ctx context.Context, files []string, methods []Method, progressTo io.Writer) (results []Result, err error) {
	verdicts, micros, owed := make([][]verdict, len(methods)), make([][]float64, len(methods)), 0
	bar := progress.New(progressTo, "frames", len(s.Pictures))
	err = s.visit(ctx, files, func(p Picture, frame *camera.Frame) error {
		size := frame.Size()
		for _, b := range p.Boxes {
			if b.X >= float64(size.X) || b.Y >= float64(size.Y) || b.X+b.Width <= 0 || b.Y+b.Height <= 0 {
				return fmt.Errorf("%s: the box at (%g, %g) lies outside %v, which is %dx%d", s.Path, b.X, b.Y, p, size.X, size.Y)
			}
			if b.Label != Unsure {
				owed++
			}
		}
		for i, method := range methods {
			search, start := method.Prepare(frame), time.Now()
			finds, err := search()
			if err != nil {
				return fmt.Errorf("%v: %w", p, err)
			}
			micros[i] = append(micros[i], float64(time.Since(start).Microseconds()))
			verdicts[i] = append(verdicts[i], judge(p.Boxes, finds)...)
		}
		return bar.Add(1)
	})
	if err != nil {
		return nil, err
	}
	for i, method := range methods {
		at := func(threshold float64, hindsight bool) Result {
			r := Result{Event: "boxes", Method: method.Name, Hindsight: hindsight, Frames: len(s.Pictures), Boxes: owed, Micros: numeric.Median(micros[i])}
			if r.Right, r.FalseFinds = count(verdicts[i], threshold); owed > 0 {
				r.Recall = new(events.Round(float64(r.Right)/float64(owed), 4))
			}
			if threshold > 0 && !math.IsInf(threshold, 1) {
				r.Threshold = new(events.Round(threshold, 4))
			}
			return r
		}
		if results = append(results, at(method.Threshold, false)); method.Threshold > 0 {
			results = append(results, at(hindsight(verdicts[i]), true))
		}
	}
	return results, nil
}

// visit calls do with each of the sheet's pictures, from among some files.
func (s *Sheet) visit(ctx context.Context, files []string, do func(Picture, *camera.Frame) error) error {
	if s.ByFrame {
		if len(files) != 1 || !capture.IsVideo(files[0]) {
			return fmt.Errorf("%s has a column frame, so it goes with one video; for pictures, name each in a column file", s.Path)
		}
		return s.visitVideo(ctx, files[0], do)
	}
	paths, err := s.locate(files)
	if err != nil {
		return err
	}
	for i, p := range s.Pictures {
		frame, err := capture.ReadPicture(paths[i])
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if err := do(p, &frame); err != nil {
			return err
		}
	}
	return nil
}

// locate returns, for each picture, the one file whose path ends in its name.
func (s *Sheet) locate(files []string) (paths []string, err error) {
	byName := map[string][]string{}
	for _, file := range files {
		absolute, err := filepath.Abs(file)
		if err != nil {
			return nil, err
		}
		if name := events.UTF8(filepath.Base(file)); !slices.Contains(byName[name], absolute) {
			byName[name] = append(byName[name], absolute)
		}
	}
	taken := map[string]string{}
	for _, p := range s.Pictures {
		ending := "/" + strings.TrimPrefix(strings.ReplaceAll(p.File, "../", ""), "/")
		fits := slices.DeleteFunc(slices.Clone(byName[filepath.Base(p.File)]), func(path string) bool { return !strings.HasSuffix(events.UTF8(path), ending) })
		switch {
		case len(fits) == 0:
			err = errors.New("is not among the inputs")
		case len(fits) > 1:
			err = fmt.Errorf("could be %s; add its folder", strings.Join(fits, " or "))
		case capture.IsVideo(p.File):
			err = errors.New("is a video; give its boxes a column frame, and none called file")
		case taken[fits[0]] != "":
			err = fmt.Errorf("and %s are one picture; give it one name", taken[fits[0]])
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %s %w", s.Path, p.line, p.File, err)
		}
		paths, taken[fits[0]] = append(paths, fits[0]), p.File
	}
	return paths, nil
}

func (s *Sheet) visitVideo(ctx context.Context, file string, do func(Picture, *camera.Frame) error) error {
	video, err := capture.Open(ctx, file)
	if err != nil {
		return err
	}
	defer func() { _ = video.Close() }()
	wanted := slices.SortedFunc(slices.Values(s.Pictures), func(a, b Picture) int { return cmp.Compare(a.Frame, b.Frame) })
	for read := 0; len(wanted) > 0; read++ {
		frame, err := video.Next(ctx)
		if bad, ok := errors.AsType[*camera.BadFrameError](err); ok && bad.Seq != wanted[0].Frame {
			continue
		}
		if errors.Is(err, io.EOF) {
			return fmt.Errorf("%s:%d: %s has no %v; its frames are 0 to %d", s.Path, wanted[0].line, file, wanted[0], read-1)
		}
		if err == nil && frame.Seq == wanted[0].Frame {
			err, wanted = do(wanted[0], &frame), wanted[1:]
		}
		if err != nil {
			return err
		}
	}
	return nil
}
