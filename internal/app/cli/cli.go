// Package cli has what all commands share: a parser that keeps passwords secret, its
// completions, messages on stderr, and exit codes.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"example.org/saccade/internal/events"
)

// Exit codes.
const (
	ExitFailed   = 1
	exitUsage    = 2
	exitNoReader = 128 + int(syscall.SIGPIPE) // as a shell reports of other programs
)

// ErrReported ends a run whose faults have each been printed already.
var ErrReported = errors.New("reported")

type usageError struct{ error }

func (u usageError) Unwrap() error { return u.error }

// Usage marks an error as one in the command line.
func Usage(err error) error { return usageError{err} }

// Usagef is Usage of a formatted error.
func Usagef(format string, args ...any) error { return Usage(fmt.Errorf(format, args...)) }

// Report says how a command has ended, and returns its exit code.
func Report(err error) int {
	code := ExitFailed
	switch usage, wrong := errors.AsType[usageError](err); {
	case err == nil:
		return 0
	case wrong:
		Complain(fmt.Errorf("%w; see controller --help", usage))
		code = exitUsage
	case errors.Is(err, context.Canceled):
		Note("interrupted")
	case !errors.Is(err, ErrReported):
		Complain(err)
	}
	if NoReader(err) != nil {
		return exitNoReader
	}
	return code
}

// NoReader returns the failed write in err, if stdout is a pipe that has been closed, as by head.
func NoReader(err error) error {
	if write, ok := errors.AsType[*fs.PathError](err); ok && write.Path == os.Stdout.Name() && errors.Is(write, syscall.EPIPE) {
		return write
	}
	return nil
}

// Complain prints an error as one line. That stdout's reader has had enough is no
// complaint, but any error that is joined to it is.
func Complain(err error) {
	causes := strings.Split(err.Error(), "\n")
	if write := NoReader(err); write != nil {
		causes = slices.DeleteFunc(causes, func(cause string) bool { return strings.Contains(cause, write.Error()) })
	}
	if len(causes) > 0 {
		fmt.Fprintln(os.Stderr, "controller:", events.Printable(strings.Join(causes, "; ")))
	}
}

// Note prints a line on stderr.
func Note(text string) { Complain(errors.New(text)) }

// Ended reports whether err only says that ctx did, which is how a run is stopped.
func Ended(ctx context.Context, err error) bool { return ctx.Err() != nil && errors.Is(err, ctx.Err()) }

// Interrupted returns ctx's error if a signal ended it, rather than --duration.
func Interrupted(ctx context.Context) error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err()
	}
	return nil
}

// Override replaces a setting with a flag, if that was given.
func Override[T any](setting, flag *T) {
	if flag != nil {
		*setting = *flag
	}
}

// HasExt reports whether a path has an extension such as ".png", in either case.
func HasExt(path, ext string) bool { return strings.EqualFold(filepath.Ext(path), ext) }

// PrintAll prints a job's results, which may be there although it has failed. It returns the first error.
func PrintAll[E events.Event](out events.Writer, results []E, err error) error {
	for _, result := range results {
		err = cmp.Or(err, out.Write(result))
	}
	return err
}
