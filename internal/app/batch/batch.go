// Package batch searches pictures and videos on all cores, and reports on them in order.
package batch

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"math"
	"os"
	"path/filepath"

	"golang.org/x/sync/semaphore"

	"example.org/saccade/camera"
	"example.org/saccade/camera/capture"
	"example.org/saccade/controller"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/files/output"
	"example.org/saccade/internal/media/annotate"
	"example.org/saccade/internal/process/parallel"
	"example.org/saccade/models"
	"example.org/saccade/models/onnxrt"
)

// Job is a search of some files.
type Job struct {
	Pack  *models.Pack
	Eye   *models.Eye // one that is open already; more are opened as cores need them
	Opts  controller.Opts
	Trace bool
	// Names tell the Paths apart, in results and in Out.
	Paths, Names []string
	Out          string // unless empty, the folder for annotated copies

	// Report and Skip are called in the inputs' order, and never at once. Skip is
	// told of what could not be read or written; the rest goes on.
	Report func(Result) error
	Skip   func(error)
}

// Result is the search of one picture.
type Result struct {
	Name      string
	Fixations []events.Fixation // with Trace
	Answers   []events.Answer
}

// item is a picture on its way through, or only a fault.
type item struct {
	Result
	path      string
	source    events.Source
	frame     camera.Frame // a single picture is decoded by its worker instead
	copy      string       // where its annotated copy goes, unless into a video
	video     *annotate.Video
	annotated *image.RGBA
	pixels    int64 // its share of maxWaiting
	fault     error
	refusal   error // of copy
}

type run struct {
	Job
	inputs  capture.Opts
	plan    *output.Plan
	copies  []string // of each input, or of its first page
	spare   chan *models.Eye
	eyes    []*models.Eye
	seekers []*controller.Seeker
	writing *annotate.Video
	waiting *semaphore.Weighted
}

// maxWaiting bounds the pixels on their way into an annotated video, however many cores there are.
const maxWaiting = 32e6

// Run does a job. Its error is one that ended the whole run.
func Run(ctx context.Context, job Job) error {
	workers := parallel.Workers(math.MaxInt)
	r := &run{Job: job, spare: make(chan *models.Eye, 1), eyes: make([]*models.Eye, workers), seekers: make([]*controller.Seeker, workers)}
	if err := r.planCopies(); err != nil {
		return err
	}
	r.inputs = capture.Opts{Grey: job.Out == "" && !job.Eye.Manifest().SeesColour(), AllCores: true}
	r.spare <- job.Eye
	r.waiting = semaphore.NewWeighted(maxWaiting)
	err := parallel.Ordered(ctx, func(yield func(*item) bool) {
		for i := range r.Paths {
			if !r.read(ctx, i, yield) {
				return
			}
		}
	}, r.search, r.deliver)
	if err != nil && r.writing != nil {
		r.writing.Abandon()
	}
	r.switchVideo(nil)
	for _, eye := range r.eyes {
		if eye != nil && eye != job.Eye {
			err = errors.Join(err, eye.Close())
		}
	}
	return err
}

// planCopies refuses, before any search, a copy that cannot be written.
func (r *run) planCopies() (err error) {
	r.copies = make([]string, len(r.Paths))
	if r.Out == "" {
		return nil
	}
	r.plan = output.NewPlan(r.Paths)
	for i, path := range r.Paths {
		wanted := annotate.Path(r.Out, r.Names[i], capture.KindOf(path) == capture.Video)
		if err := os.MkdirAll(filepath.Dir(wanted), 0o777); err != nil {
			return err
		}
		if r.copies[i], err = r.plan.Claim(annotate.CopyOf(path), wanted, path); err != nil {
			return err
		}
	}
	return nil
}

// read yields one file's items, and reports whether more are wanted.
func (r *run) read(ctx context.Context, index int, yield func(*item) bool) bool {
	path := r.Paths[index]
	kind := capture.KindOf(path)
	file := item{Name: r.Names[index], path: path, copy: r.copies[index], source: events.Source{Name: events.UTF8(path), Single: kind == capture.Picture}}
	if file.source.Single {
		return yield(&file)
	}
	video, err := r.inputs.Open(ctx, path)
	if err != nil {
		return ctx.Err() == nil && yield(&item{fault: err})
	}
	defer func() { _ = video.Close() }()
	if r.Out != "" && kind == capture.Video {
		file.video = &annotate.Video{Path: file.copy, Kind: annotate.CopyOf(path), FrameRate: video.FrameRate()}
	}
	for {
		next := file
		next.frame, next.fault = video.Next(ctx)
		if errors.Is(next.fault, io.EOF) || ctx.Err() != nil {
			return ctx.Err() == nil
		}
		_, oneFrame := errors.AsType[*camera.BadFrameError](next.fault)
		last := next.fault != nil && !oneFrame
		if r.Out != "" && kind == capture.Pages && next.fault == nil && next.frame.Seq > 0 {
			next.copy, next.refusal = r.plan.Claim(annotate.CopyOf(path), annotate.PagePath(r.Out, file.Name, next.frame.Seq), path)
		}
		if next.video != nil {
			next.pixels = min(int64(next.frame.Width*next.frame.Height), maxWaiting)
			if r.waiting.Acquire(ctx, next.pixels) != nil {
				return false
			}
		}
		if wanted := yield(&next); !wanted || last {
			return wanted
		}
	}
}

func (r *run) seeker(worker int) (_ *controller.Seeker, err error) {
	if r.seekers[worker] != nil {
		return r.seekers[worker], nil
	}
	select {
	case r.eyes[worker] = <-r.spare:
	default:
		if r.eyes[worker], err = r.Pack.Open(onnxrt.Open); err != nil {
			return nil, err
		}
	}
	r.seekers[worker], err = controller.NewSeeker(r.eyes[worker], r.Opts)
	return r.seekers[worker], err
}

func (r *run) search(worker int, it *item) error {
	frame := it.frame
	it.frame.Planes = [3]camera.Plane{} // so that they do not wait in the queue
	if it.source.Single {
		frame, it.fault = r.inputs.ReadPicture(it.path)
	}
	if it.fault != nil {
		return nil
	}
	seeker, err := r.seeker(worker)
	if err != nil {
		return err
	}
	seeker.Trace = r.Trace
	result, err := seeker.Picture(&frame)
	if err != nil {
		return fmt.Errorf("%s: %w", it.path, err)
	}
	if r.Trace {
		it.Fixations = events.Fixations(it.source.Name, frame.Seq, seeker.Fixations())
	}
	it.Answers = events.Answers(it.source, result)
	if r.Out == "" || it.refusal != nil {
		it.fault = it.refusal
		return nil
	}
	if it.annotated, err = annotate.Draw(&frame, it.Answers); err == nil && it.video == nil {
		it.fault, it.annotated = annotate.WritePicture(it.copy, it.path, it.annotated), nil
	}
	return err
}

func (r *run) deliver(it *item) (err error) {
	r.switchVideo(it.video)
	if it.annotated != nil {
		it.video.PixelAspect = it.frame.PixelAspect
		it.video.Add(it.annotated, it.frame.Time)
	}
	r.waiting.Release(it.pixels)
	if it.Answers != nil {
		err = r.Report(it.Result)
	}
	if it.fault != nil {
		r.Skip(it.fault)
	}
	return err
}

// switchVideo finishes the annotated video once its last frame has passed.
func (r *run) switchVideo(next *annotate.Video) {
	if r.writing != nil && r.writing != next {
		if err := r.writing.Close(); err != nil {
			r.Skip(err)
		}
	}
	r.writing = next
}
