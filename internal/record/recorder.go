package record

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"example.org/saccade/controller"
	"example.org/saccade/internal/events"
	"example.org/saccade/models"
)

// Opts says how to record.
type Opts struct {
	Source string // the name of the loop's
	Limit  Size
	// Live keeps the disk from ever delaying the loop: the steps that it is too slow for
	// are left out. Files and virtual time can wait for it instead.
	Live bool
	// Trouble is told, on the loop's goroutine, of the first gap and of the recording's stop.
	Trouble func(error)
}

// Recorder records one run of a loop. It belongs to the loop's goroutine.
type Recorder struct {
	opts        Opts
	loop        *controller.Loop
	transcriber transcriber
	queue       queue
	writer      writer

	failure       atomic.Pointer[error] // that has stopped the writer
	told, gapTold bool
	unkept        uint64  // the steps of the present gap
	pickup        *Pickup // for the next step, if the gap can end there
}

// Start records a loop that is fully wired and is about to run. Its seekers must
// be of packs. A disk that is full is Trouble, even now, and no error.
func Start(disk Disk, loop *controller.Loop, o Opts) (*Recorder, error) {
	rig, err := rigOf(loop.Rig)
	if err != nil {
		return nil, err
	}
	r := &Recorder{opts: o, loop: loop, transcriber: transcriber{hasHead: rig != nil}, writer: writer{disk: disk, limit: o.Limit, packs: map[*models.Pack]string{}}}
	header := Header{FormatVersion, program(), time.Now().Truncate(time.Millisecond), o.Source, *searchOf(loop.Seeker), rig}
	if err := r.writer.begin(header); errors.Is(err, syscall.ENOSPC) {
		r.failure.Store(&err)
	} else if err != nil {
		return nil, errors.Join(err, closeAll(&r.writer.steps, &r.writer.events))
	}
	loop.Observers = append(loop.Observers, r.observe)
	return r, nil
}

func program() string {
	version := "unknown"
	if info, ok := debug.ReadBuildInfo(); ok {
		version = info.Main.Version
	}
	return fmt.Sprintf("controller %s %s/%s", version, runtime.GOOS, runtime.GOARCH)
}

// overhead is about the memory that a job holds beside any pixels.
const overhead = 1000

// Event adds an event, which must not change afterwards. Events are small, so they
// go on through a gap.
func (r *Recorder) Event(e events.Event) {
	r.submit(overhead, true, func() error { return r.writer.line(r.writer.events, e) })
}

func (r *Recorder) observe(s *controller.Step) error {
	if r.stopped() {
		return nil
	}
	if step := r.transcriber.step(s); step != nil {
		r.add(step)
	}
	return nil
}

// add has a step written, unless it falls in a gap.
func (r *Recorder) add(s *Step) {
	s.Pickup, r.pickup = r.pickup, nil
	if r.unkept == 0 || s.Pickup != nil {
		size := Size(overhead)
		if s.Frame != nil {
			size += Size(s.Frame.bytes())
		}
		if r.submit(size, false, func() error { return r.writer.step(s) }) {
			r.unkept = 0
			return
		}
	}
	if r.unkept++; !r.gapTold {
		r.gapTold = true
		r.opts.Trouble(errors.New("the disk is too slow for the recording, which will have gaps"))
	}
	if !r.queue.caughtUp() {
		return
	}
	if memory, ok := r.loop.Memory(r.transcriber.origin); ok {
		r.pickup = &Pickup{searchOf(r.loop.Seeker), memory}
	}
}

// submit has something written, and reports whether there was room for it.
func (r *Recorder) submit(size Size, slight bool, write func() error) bool {
	do := func() {
		if r.failure.Load() == nil {
			if err := safely(write); err != nil {
				r.failure.Store(&err)
			}
		}
	}
	if r.opts.Live {
		return r.queue.offer(size, slight, do)
	}
	do()
	return true
}

// safely keeps a panic on the queue's goroutine from ending the process with its servos driven.
func safely(do func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the recorder panicked: %v", cause)
		}
	}()
	return do()
}

// stopped reports whether the writer has stopped, and says so the first time.
func (r *Recorder) stopped() bool {
	failure := r.failure.Load()
	if failure != nil && !r.told {
		r.told = true
		r.opts.Trouble(fmt.Errorf("the recording has stopped: %w", *failure))
	}
	return failure != nil
}

// Close waits for the disk, once the loop has ended. It returns what has stopped the
// recording early, unless that is its limit.
func (r *Recorder) Close() error {
	var cause error
	if r.queue.working.Wait(); r.stopped() {
		cause = *r.failure.Load()
	}
	r.queue.working.Wait() // Trouble may have added an event
	if err := r.writer.end(cause, r.unkept); err != nil || errors.Is(cause, ErrLimit) {
		return err
	}
	return cause
}

// Size is a number of bytes.
type Size int64

// The units.
const (
	MB Size = 1e6
	GB Size = 1e9
)

// UnmarshalText reads a size such as 500MB or 1.5GB.
func (s *Size) UnmarshalText(text []byte) error {
	for name, unit := range map[string]Size{"MB": MB, "GB": GB} {
		number, has := strings.CutSuffix(strings.ToUpper(string(text)), name)
		count, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
		if bytes := count * float64(unit); has && err == nil && bytes >= float64(MB) && bytes <= 1e6*float64(GB) {
			*s = Size(bytes)
			return nil
		}
	}
	return fmt.Errorf("%q is not a size from 1MB up, such as 500MB or 20GB", text)
}

func (s Size) String() string {
	if s >= GB {
		return fmt.Sprintf("%gGB", float64(s)/float64(GB))
	}
	return fmt.Sprintf("%gMB", float64(s)/float64(MB))
}
