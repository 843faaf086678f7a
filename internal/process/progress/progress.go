// Package progress shows how far a long job has got: as a bar on a terminal, and
// elsewhere as a few plain lines.
package progress

import (
	"fmt"
	"io"
	"os"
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
