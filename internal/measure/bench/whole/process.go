package whole

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"example.org/saccade/internal/events"
	"example.org/saccade/internal/measure/usage"
	"example.org/saccade/internal/process/child"
)

// tally is what a process has done so far.
type tally struct {
	answers, tracks int
	computed        time.Duration // by its own account
	peak            usage.Bytes
	stages          []Stage // of its progress, each with the CPU time at which it was last heard of
}

// process is a run of the program.
type process struct {
	cmd    *exec.Cmd
	stderr string // a file
	ended  chan struct{}
	err    error // once ended, as is took
	took   time.Duration

	mu    sync.Mutex
	tally tally
}

// start runs the program with --json. It is interrupted when ctx ends.
func (t *runner) start(ctx context.Context, args ...string) (*process, error) {
	p := &process{cmd: exec.CommandContext(ctx, t.Program, append(args, "--json")...), stderr: t.path(".log"), ended: make(chan struct{})}
	p.cmd.Env = append(os.Environ(), "PATH="+t.dir+string(filepath.ListSeparator)+os.Getenv("PATH"), "SACCADE_HOME="+t.dir)
	p.cmd.Cancel = func() error { return p.cmd.Process.Signal(os.Interrupt) }
	log, err := os.Create(p.stderr)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	p.cmd.Stdout, p.cmd.Stderr = &child.Lines{Each: p.takeEvent}, log
	began := time.Now()
	if err := child.Start(p.cmd, func(err error) {
		p.took = time.Since(began)
		if err != nil {
			p.err = fmt.Errorf("controller %s: %w: %s", strings.Join(args, " "), err, p.stderrText())
		}
		close(p.ended)
	}); err != nil {
		return nil, err
	}
	go p.trackMemory()
	return p, nil
}

// takeEvent counts a line of the program's output.
func (p *process) takeEvent(line string) {
	var e struct {
		Event, Stage string
		Micros       int64
	}
	_ = json.Unmarshal([]byte(line), &e) // any other line counts for nothing
	p.mu.Lock()
	defer p.mu.Unlock()
	switch t := &p.tally; e.Event {
	case "answer":
		t.answers, t.computed = t.answers+1, t.computed+time.Duration(e.Micros)*time.Microsecond
	case events.Track:
		t.tracks, t.computed = t.tracks+1, t.computed+time.Duration(e.Micros)*time.Microsecond
	case "progress":
		if cpu, err := usage.CPU(p.cmd.Process.Pid); err == nil {
			name, _, _ := strings.Cut(e.Stage, " ") // a count may follow
			if n := len(t.stages); n > 0 && t.stages[n-1].Name == name {
				t.stages = t.stages[:n-1]
			}
			t.stages = append(t.stages, Stage{name, micros(cpu, 1)})
		}
	}
}

// codecs returns the children that count as the program's own work, which a stand-in for a camera does not.
func (p *process) codecs() []int { return usage.Children(p.cmd.Process.Pid, "ffmpeg") }

// trackMemory follows the peak of memory. The one that comes with the exit status is no use: it includes the parent's.
func (p *process) trackMemory() {
	var codecs []int
	for n, tick := 0, time.Tick(10*time.Millisecond); ; n++ {
		select {
		case <-p.ended:
			return
		case <-tick:
		}
		if n%10 == 0 { // it reads about every process
			codecs = p.codecs()
		}
		var sum usage.Bytes
		for _, pid := range append(codecs, p.cmd.Process.Pid) {
			peak, _ := usage.PeakMemory(pid) // 0 at the very end, or on a system that does not tell
			sum += peak
		}
		p.mu.Lock()
		p.tally.peak = max(p.tally.peak, sum)
		p.mu.Unlock()
	}
}

// cpuSoFar returns the time of a running process and its codecs.
func (p *process) cpuSoFar() (sum time.Duration, err error) {
	for _, pid := range append(p.codecs(), p.cmd.Process.Pid) {
		cpu, err := usage.CPU(pid)
		if err != nil {
			return 0, err
		}
		sum += cpu
	}
	return sum, nil
}

func (p *process) soFar() tally {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.tally
}

func (p *process) stderrText() string {
	text, _ := os.ReadFile(p.stderr) // it only adds to a message
	return strings.TrimSpace(string(text))
}

// cpu returns the time of a process that has ended, with its children's.
func (p *process) cpu() time.Duration {
	return p.cmd.ProcessState.UserTime() + p.cmd.ProcessState.SystemTime()
}

// finish runs the program to its end.
func (t *runner) finish(ctx context.Context, args ...string) (*process, error) {
	p, err := t.start(ctx, args...)
	if err != nil {
		return nil, err
	}
	<-p.ended
	return p, cmp.Or(ctx.Err(), p.err)
}
