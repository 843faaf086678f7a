package progress

import (
	"fmt"
	"io"
	"sync"
	"time"
)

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
