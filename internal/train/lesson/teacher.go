// Package lesson teaches a target to a rig that is running. The training is a child
// process of low priority, so that it can neither slow the loop nor take it down.
package lesson

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/internal/process/child"
	"example.org/saccade/internal/train/teach"
)

// ErrBusy refuses a second lesson while one is under way.
var ErrBusy = errors.New("another target is being learnt; wait for it, or abandon it")

// State says how far a lesson is.
type State string

// The states.
const (
	Learning  State = "learning"
	Taught    State = "taught"
	Abandoned State = "abandoned"
	Failed    State = "failed"
)

// Status is the present or the last lesson.
type Status struct {
	State    State  `json:"state"`
	Label    string `json:"label"`
	Pictures string `json:"pictures"` // the folders
	Pack     string `json:"pack"`
	Error    string `json:"error,omitempty"`

	Stage       string   `json:"stage"`
	Done        float64  `json:"done"`
	SecondsLeft *float64 `json:"seconds_left"`
}

// Teacher gives one lesson at a time. Its methods are safe for concurrent use.
type Teacher struct {
	// Command runs controller teach, given the rest of its arguments.
	Command []string
	// Home returns the folder in which each lesson gets a new one.
	Home func() (string, error)
	// Use is given the folder of each pack that has been taught.
	Use func(pack string) error

	turn    sync.Mutex // held to begin or end a lesson
	closed  bool
	cancel  context.CancelFunc
	running sync.WaitGroup

	status atomic.Pointer[Status]
}

// Status returns nil before the first lesson.
func (t *Teacher) Status() *Status { return t.status.Load() }

func (t *Teacher) publish(s Status) { t.status.Store(&s) }

func (t *Teacher) learning() bool {
	s := t.Status()
	return s != nil && s.State == Learning
}

// Begin starts to learn what is in a box of a frame.
func (t *Teacher) Begin(frame *camera.Frame, label string, box image.Rectangle) error {
	t.turn.Lock()
	defer t.turn.Unlock()
	if t.learning() || t.closed {
		return ErrBusy
	}
	folder, err := t.newFolder(label)
	if err != nil {
		return fmt.Errorf("cannot make a folder for the lesson: %w", err)
	}
	s := Status{State: Learning, Label: label, Pictures: filepath.Join(folder, "pictures"), Stage: "starting"}
	s.Pack = filepath.Join(folder, slug(label)) // which names the pack
	if err := teach.Cut(s.Pictures, frame, label, box); err != nil {
		return errors.Join(err, os.RemoveAll(folder))
	}
	ctx, cancel := context.WithCancel(context.Background())
	t.cancel = cancel
	t.publish(s)
	t.running.Go(func() {
		defer cancel()
		t.publish(t.learn(ctx, s))
	})
	return nil
}

func (t *Teacher) learn(ctx context.Context, s Status) Status {
	err := train(ctx, t.Command, s.Pictures, s.Pack, func(p teach.Progress) {
		s.Stage, s.Done, s.SecondsLeft = p.Stage, p.Done, p.SecondsLeft
		t.publish(s)
	})
	if ctx.Err() != nil {
		s.State = Abandoned
		return s
	}
	if err == nil {
		err = t.Use(s.Pack)
	}
	if err != nil {
		s.State, s.Error = Failed, err.Error()
		return s
	}
	s.State, s.Done, s.SecondsLeft = Taught, 1, nil
	return s
}

// newFolder makes one that did not exist.
func (t *Teacher) newFolder(label string) (string, error) {
	home, err := t.Home()
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(home, 0o700); err != nil {
		return "", err
	}
	return os.MkdirTemp(home, time.Now().Format(time.DateOnly)+"-"+slug(label)+"-")
}

var unsafe = regexp.MustCompile(`[^a-z0-9]+`)

// slug returns a name for a label's pack that is safe in any file system and shell.
func slug(label string) string {
	const longest = 24
	name := unsafe.ReplaceAllString(strings.ToLower(label), "-")
	if name = strings.Trim(name[:min(len(name), longest)], "-"); name == "" || name == "pictures" {
		return "target"
	}
	return name
}

// Abandon ends the lesson under way, and waits for that. Its pictures stay.
func (t *Teacher) Abandon() error {
	t.turn.Lock()
	defer t.turn.Unlock()
	if !t.learning() {
		return errors.New("nothing is being learnt")
	}
	t.cancel()
	t.running.Wait()
	return nil
}

// Close abandons any lesson, and refuses further ones.
func (t *Teacher) Close() {
	t.turn.Lock()
	t.closed = true
	t.turn.Unlock()
	_ = t.Abandon() // there may be none
}

// train runs the command to its end. Its error is the last thing that a failed one said.
func train(ctx context.Context, command []string, pictures, pack string, tell func(teach.Progress)) error {
	var complaint string
	cmd := exec.CommandContext(ctx, "nice", slices.Concat([]string{"-n", "19"}, command, []string{pictures, "--out", pack, "--json"})...)
	cmd.Stdout = &child.Lines{Each: func(line string) {
		var event teach.Progress
		if json.Unmarshal([]byte(line), &event) == nil && event.Event == "progress" {
			tell(event)
		}
	}}
	cmd.Stderr = &child.Lines{Each: func(line string) {
		if _, said, ok := strings.Cut(line, "controller: "); ok {
			complaint = said
		}
	}}
	ended := make(chan error, 1)
	if err := child.Start(cmd, func(err error) { ended <- err }); err != nil {
		return fmt.Errorf("cannot start the training: %w", err)
	}
	if err := <-ended; err != nil {
		return errors.New(cmp.Or(complaint, "the training ended with "+err.Error()))
	}
	return nil
}
