package app

import (
	"cmp"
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
	"example.org/saccade/internal/record/expect"
	"example.org/saccade/models/builtin"
)

// Search searches files and folders on all cores, and reports on them in order. Unless out is
// empty, annotated copies go into that folder.
func Search(ctx context.Context, paths []string, out string, f SearchFlags, checks ExpectFlags) (err error) {
	seeker, err := f.OpenSeeker(builtin.Digits)
	if err != nil {
		return err
	}
	s := newSession(seeker, f.JSON)
	defer func() { err = errors.Join(err, s.close()) }()
	r, err := checks.newReporter(s)
	if err != nil {
		return err
	}
	var files []string
	for _, path := range paths {
		found, err := FilesIn(path)
		files = append(files, found...)
		if err != nil {
			r.skip(err)
		}
		for _, err := range capture.LeftOut(path) {
			r.skip(err)
		}
	}
	b := batch{reporter: r, paths: files, names: expect.Names(files), out: out, opts: seeker.Opts()}
	if err := b.run(ctx); err != nil {
		return err
	}
	return r.finish()
}

// FilesIn returns a folder's pictures and videos, or any other path as it is.
func FilesIn(path string) ([]string, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, nil // reading it names what is wrong
	}
	files, err := capture.List(path)
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s: no frames at all; name a folder that holds pictures or videos itself", path)
	}
	return files, err
}

// item is a picture on its way through, or only a fault.
type item struct {
	name, path string
	fixations  []events.Fixation // with --trace
	answers    []events.Answer
	source     events.Source
	frame      camera.Frame // a single picture is decoded by its worker instead
	copy       string       // where its annotated copy goes, unless into a video
	video      *annotate.Video
	annotated  *image.RGBA
	pixels     int64 // its share of maxWaiting
	fault      error
	refusal    error // of copy
}

// batch is a search of some files. What cannot be read or written is skipped, and the rest goes on.
type batch struct {
	*reporter
	paths, names []string // the names tell the paths apart, in --expect and in out
	out          string   // unless empty, the folder for annotated copies
	opts         controller.Opts

	inputs  capture.Opts
	plan    *output.Plan
	copies  []string                // of each input, or of its first page
	spare   chan *controller.Seeker // the session's, for the first worker to need one
	seekers []*controller.Seeker
	writing *annotate.Video
	waiting *semaphore.Weighted
}

// maxWaiting bounds the pixels on their way into an annotated video, however many cores there are.
const maxWaiting = 32e6

// run returns only an error that ended the whole search.
func (b *batch) run(ctx context.Context) error {
	if err := b.planCopies(); err != nil {
		return err
	}
	b.inputs = capture.Opts{Grey: b.out == "" && !b.manifest().SeesColour(), AllCores: true}
	b.seekers, b.spare = make([]*controller.Seeker, parallel.Workers(math.MaxInt)), make(chan *controller.Seeker, 1)
	b.spare <- b.seeker
	b.waiting = semaphore.NewWeighted(maxWaiting)
	err := parallel.Ordered(ctx, func(yield func(*item) bool) {
		for i := range b.paths {
			if !b.read(ctx, i, yield) {
				return
			}
		}
	}, b.search, b.deliver)
	if err != nil && b.writing != nil {
		b.writing.Abandon()
	}
	b.switchVideo(nil)
	for _, seeker := range b.seekers {
		if seeker != nil && seeker != b.seeker {
			err = errors.Join(err, seeker.Eye().Close())
		}
	}
	return err
}

// planCopies refuses, before any search, a copy that cannot be written.
func (b *batch) planCopies() (err error) {
	b.copies = make([]string, len(b.paths))
	if b.out == "" {
		return nil
	}
	b.plan = output.NewPlan(b.paths)
	for i, path := range b.paths {
		wanted := annotate.Path(b.out, b.names[i], capture.KindOf(path) == capture.Video)
		if err := os.MkdirAll(filepath.Dir(wanted), 0o777); err != nil {
			return err
		}
		if b.copies[i], err = b.plan.Claim(annotate.CopyOf(path), wanted, path); err != nil {
			return err
		}
	}
	return nil
}

// read yields one file's items, and reports whether more are wanted.
func (b *batch) read(ctx context.Context, index int, yield func(*item) bool) bool {
	path := b.paths[index]
	kind := capture.KindOf(path)
	file := item{name: b.names[index], path: path, copy: b.copies[index], source: events.Source{Name: events.UTF8(path), Single: kind == capture.Picture}}
	if file.source.Single {
		return yield(&file)
	}
	video, err := b.inputs.Open(ctx, path)
	if err != nil {
		return ctx.Err() == nil && yield(&item{fault: err})
	}
	defer func() { _ = video.Close() }()
	if b.out != "" && kind == capture.Video {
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
		if b.out != "" && kind == capture.Pages && next.fault == nil && next.frame.Seq > 0 {
			next.copy, next.refusal = b.plan.Claim(annotate.CopyOf(path), annotate.PagePath(b.out, file.name, next.frame.Seq), path)
		}
		if next.video != nil {
			next.pixels = min(int64(next.frame.Width*next.frame.Height), maxWaiting)
			if b.waiting.Acquire(ctx, next.pixels) != nil {
				return false
			}
		}
		if wanted := yield(&next); !wanted || last {
			return wanted
		}
	}
}

// seekerOf opens a worker's seeker when it is first needed.
func (b *batch) seekerOf(worker int) (_ *controller.Seeker, err error) {
	if b.seekers[worker] == nil {
		select {
		case b.seekers[worker] = <-b.spare:
		default:
			b.seekers[worker], err = openSeeker(b.seeker.Pack(), b.opts, b.seeker.Trace)
		}
	}
	return b.seekers[worker], err
}

func (b *batch) search(worker int, it *item) error {
	frame := it.frame
	it.frame.Planes = [3]camera.Plane{} // so that they do not wait in the queue
	if it.source.Single {
		frame, it.fault = b.inputs.ReadPicture(it.path)
	}
	if it.fault != nil {
		return nil
	}
	seeker, err := b.seekerOf(worker)
	if err != nil {
		return err
	}
	result, err := seeker.Picture(&frame)
	if err != nil {
		return fmt.Errorf("%s: %w", it.path, err)
	}
	if seeker.Trace {
		it.fixations = events.Fixations(it.source.Name, frame.Seq, seeker.Fixations())
	}
	it.answers = events.Answers(it.source, result)
	if b.out == "" || it.refusal != nil {
		it.fault = it.refusal
		return nil
	}
	if it.annotated, err = annotate.Draw(&frame, it.answers); err == nil && it.video == nil {
		it.fault, it.annotated = annotate.WritePicture(it.copy, it.path, it.annotated), nil
	}
	return err
}

func (b *batch) deliver(it *item) (err error) {
	b.switchVideo(it.video)
	if it.annotated != nil {
		it.video.PixelAspect = it.frame.PixelAspect
		it.video.Add(it.annotated, it.frame.Time)
	}
	b.waiting.Release(it.pixels)
	for _, fixation := range it.fixations {
		err = cmp.Or(err, b.print(fixation))
	}
	if it.answers != nil {
		err = cmp.Or(err, b.report(it.name, it.answers))
	}
	if it.fault != nil {
		b.skip(it.fault)
	}
	return err
}

// switchVideo finishes the annotated video once its last frame has passed.
func (b *batch) switchVideo(next *annotate.Video) {
	if b.writing != nil && b.writing != next {
		if err := b.writing.Close(); err != nil {
			b.skip(err)
		}
	}
	b.writing = next
}
