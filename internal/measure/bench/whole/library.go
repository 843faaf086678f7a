package whole

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"runtime"
	"time"

	"golang.org/x/sys/unix"

	"example.org/saccade/camera"
	"example.org/saccade/camera/capture"
	"example.org/saccade/controller"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/measure/bench/footage"
	"example.org/saccade/models/builtin"
	"example.org/saccade/models/onnxrt"
)

// timedSource parts a thread's CPU time into that for getting the frames and that for looking at them.
type timedSource struct {
	camera.Source
	frames  int
	reading time.Duration
	stages  controller.Stages // by the clock
	runs    Runs
}

func (s *timedSource) Next(ctx context.Context) (camera.Frame, error) {
	start := cpuTime(unix.CLOCK_THREAD_CPUTIME_ID)
	frame, err := s.Source.Next(ctx)
	if s.reading += cpuTime(unix.CLOCK_THREAD_CPUTIME_ID) - start; err == nil {
		s.frames++
	}
	return frame, err
}

func (s *timedSource) Recycle(f camera.Frame) { camera.Recycle(s.Source, f) }

func (s *timedSource) add(x controller.Fixation) {
	t := x.Stages
	s.runs.What, s.runs.Where = s.runs.What+float64(min(t.What, 1)), s.runs.Where+float64(min(t.Where, 1))
	s.stages.Add(t)
}

func cpuTime(clock int32) time.Duration {
	var t unix.Timespec
	_ = unix.ClockGettime(clock, &t) // every system has both
	return time.Duration(t.Nano())
}

// allTime is that of this process, and of the children that have ended.
func allTime() time.Duration {
	var children unix.Rusage
	_ = unix.Getrusage(unix.RUSAGE_CHILDREN, &children) // every system has it
	return cpuTime(unix.CLOCK_PROCESS_CPUTIME_ID) + time.Duration(children.Utime.Nano()+children.Stime.Nano())
}

// timeUse counts all but the looking as reading: that is decoding, a decoder's start, and
// collecting the frames' memory.
func timeUse(ctx context.Context, u use, seeker *controller.Seeker, path string) (Cost, error) {
	runtime.GC()
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	opened, err := capture.Opts{Grey: !seeker.Eye().Manifest().SeesColour()}.Open(ctx, path)
	if err != nil {
		return Cost{}, err
	}
	s, all, own := &timedSource{Source: opened}, allTime(), cpuTime(unix.CLOCK_THREAD_CPUTIME_ID)
	err = u(ctx, seeker, s)
	looking := cpuTime(unix.CLOCK_THREAD_CPUTIME_ID) - own - s.reading
	all = allTime() - all
	c := Cost{Per: "frame", Count: s.frames, Micros: micros(all, s.frames), Stages: []Stage{{"reading", micros(all-looking, s.frames)}}}
	c.Runs = &Runs{events.Round(s.runs.What/float64(s.frames), 1), events.Round(s.runs.Where/float64(s.frames), 1)}
	stage := func(name string, d time.Duration) Stage {
		return Stage{name, events.Round(micros(looking, s.frames)*d.Seconds()/s.stages.Total().Seconds(), 1)}
	}
	t := s.stages
	c.Stages = append(c.Stages, stage("retina", t.Retina), stage("Where", t.Where), stage("fovea", t.Fovea), stage("What", t.What), stage("deciding", t.Decision))
	return c, errors.Join(err, opened.Close())
}

type use func(context.Context, *controller.Seeker, *timedSource) error

func searchEach(ctx context.Context, seeker *controller.Seeker, source *timedSource) error {
	for {
		frame, err := source.Next(ctx)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if _, err := seeker.Picture(&frame); err != nil {
			return err
		}
		for _, x := range seeker.Fixations() {
			source.add(x)
		}
	}
}

func follow(ctx context.Context, seeker *controller.Seeker, source *timedSource) error {
	count := controller.On(func(x *controller.Fixation) error { source.add(*x); return nil })
	return (&controller.Loop{Seeker: seeker, Source: source, Observers: []controller.Observer{count}}).Run(ctx)
}

func (t *runner) library(ctx context.Context) (err error) {
	pack, err := builtin.Load(builtin.Digits)
	if err != nil {
		return err
	}
	seeker, err := controller.OpenSeeker(pack, onnxrt.Open, controller.DefaultOpts(new(pack.Manifest())))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, seeker.Eye().Close()) }()
	type row struct {
		name  string
		use   use
		input func() (string, error)
	}
	pictures := func(size image.Point, subject footage.Subject, extension string, count int) row {
		return row{fmt.Sprintf("Seeker.Picture, %s %s of %s", named(size), extension, subject), searchEach,
			func() (string, error) { return t.stills(ctx, size, subject, extension, count) }}
	}
	video := func(size image.Point) row {
		return row{"Loop.Run, " + named(size) + " H.264 video", follow, func() (string, error) { return t.video(ctx, size, 300) }}
	}
	for _, r := range []row{
		pictures(footage.VGA, footage.Card, ".jpg", 30), pictures(footage.VGA, footage.Card, ".png", 15), pictures(footage.VGA, footage.Empty, ".jpg", 15),
		pictures(footage.HD, footage.Empty, ".jpg", 4), pictures(footage.Photo, footage.Card, ".jpg", 4), video(footage.VGA), video(footage.HD),
	} {
		path, err := r.input()
		if err != nil {
			return err
		}
		cost, err := timeUse(ctx, r.use, seeker, path)
		cost.Name = r.name
		if err := t.report(cost, err); err != nil {
			return err
		}
	}
	return nil
}
