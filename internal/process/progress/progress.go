// Package progress shows how far a long job has got: as a bar on a terminal, and
// elsewhere as a few plain lines.
package progress

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// Bar follows one job. Its methods are safe for concurrent use.
type Bar interface {
	Add(done int) error
	Set(done int) error
	Describe(title string)
	// Clear makes way for another message.
	Clear() error
}

// New returns a bar with a time estimate.
func New(w io.Writer, title string, total int) Bar {
	if !isTerminal(w) {
		return newLog(w, title, total)
	}
	return progressbar.NewOptions(total,
		progressbar.OptionSetWriter(w), progressbar.OptionSetDescription(title), progressbar.OptionShowCount(),
		progressbar.OptionSetWidth(20), progressbar.OptionThrottle(time.Second), progressbar.OptionShowElapsedTimeOnFinish(),
		progressbar.OptionOnCompletion(func() { _, _ = fmt.Fprintln(w) }))
}

// Share returns a bar with no count, for a job that words its own estimate. It leaves no line behind on a terminal.
func Share(w io.Writer, total int) Bar {
	if !isTerminal(w) {
		return newLog(w, "", total)
	}
	return progressbar.NewOptions(total,
		progressbar.OptionSetWriter(w), progressbar.OptionSetWidth(20), progressbar.OptionThrottle(time.Second/2), progressbar.OptionSetPredictTime(false),
		progressbar.OptionSetElapsedTime(false), progressbar.OptionShowDescriptionAtLineEnd(), progressbar.OptionClearOnFinish())
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// quiet is the least time between two lines, but for the last.
const quiet = 5 * time.Second

// log is a Bar that writes a line as a job begins, and at most one for each tenth. A line
// that cannot be written does not fail the job.
type log struct {
	to    io.Writer
	total int
	began time.Time

	mu           sync.Mutex
	title        string
	done, tenths int
	told         time.Time
}

func newLog(to io.Writer, title string, total int) *log {
	now := time.Now()
	l := &log{to: to, total: max(total, 1), began: now, title: title, told: now}
	if title != "" {
		l.tell(0)
	}
	return l
}

func (l *log) Add(done int) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.reach(l.done + done)
	return nil
}

func (l *log) Set(done int) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.reach(done)
	return nil
}

func (l *log) reach(done int) {
	l.done = done
	percent := min(100*done/l.total, 100)
	if percent/10 > l.tenths && (percent == 100 || time.Since(l.told) >= quiet) {
		l.tell(percent)
	}
}

func (l *log) tell(percent int) {
	l.tenths, l.told = percent/10, time.Now()
	_, _ = fmt.Fprintf(l.to, "%d%% after %v: %s\n", percent, time.Since(l.began).Round(time.Second), l.title)
}

func (l *log) Describe(title string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.title = title
}

func (*log) Clear() error { return nil }
