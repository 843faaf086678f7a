package rpicam

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"time"

	"example.org/saccade/internal/process/child"
)

// exitWait is how long the program has to release the camera before it is killed.
// It notices an interrupt only when a frame comes, so a stalled one never does.
const exitWait = time.Second

func findProgram() (string, error) {
	for _, name := range []string{"rpicam-vid", "libcamera-vid"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("rpicam-vid is not installed; on a Raspberry Pi, run sudo apt install rpicam-apps")
}

// program is a running rpicam-vid.
type program struct {
	*child.Producer
	name string
	log  lastWords
}

func start(path string, args ...string) (_ *program, err error) {
	p := &program{name: filepath.Base(path)}
	if p.Producer, err = child.Produce(exec.Command(path, args...), &p.log); err != nil {
		return nil, fmt.Errorf("cannot run %s (%w); install rpicam-apps again", p.name, err)
	}
	return p, nil
}

// fill is Fill, with the program's last words added to a time-out.
func (p *program) fill(ctx context.Context, buffer []byte) ([]byte, error) {
	buffer, err := p.Fill(ctx, buffer)
	if err != nil && !errors.Is(err, io.EOF) {
		err = fmt.Errorf("%w%s", err, p.quote())
	}
	return buffer, err
}

// failure explains why the output has ended.
func (p *program) failure() error {
	state := p.stop()
	return fmt.Errorf("%s ended with %v; check the ribbon cable, and that no other program is using the camera%s", p.name, state, p.quote())
}

func (p *program) stop() *os.ProcessState { return p.Stop(syscall.SIGINT, exitWait) }

func (p *program) quote() string {
	if words := p.log.String(); words != "" {
		return fmt.Sprintf(" (%s said %q)", p.name, words)
	}
	return ""
}

// keptBytes bounds the log, which may run for months.
const keptBytes = 4096

var (
	// libcamera begins its lines with a time and a thread number.
	stampPattern = regexp.MustCompile(`^(\[[\d:.]+\] *)+`)
	// Narration is what a healthy run prints, too.
	narrationPattern = regexp.MustCompile(`^(INFO|DEBUG|#\d|Received signal|Mode selection|Stream configuration|Overriding|\w+,\d+x\d+)`)
	faultPattern     = regexp.MustCompile(`(?i)error|fatal|what\(\)`)
)

// lastWords takes in a program's stderr, and keeps the end of it.
type lastWords struct{ tail []byte }

func (w *lastWords) Write(p []byte) (int, error) {
	w.tail = append(w.tail, p...)
	if extra := len(w.tail) - keptBytes; extra > 0 {
		_, wholeLines, _ := bytes.Cut(w.tail[extra:], []byte("\n"))
		w.tail = append(w.tail[:0], wholeLines...)
	}
	return len(p), nil
}

// String returns the last line that tells of a fault, or else the last that is not narration.
func (w *lastWords) String() (words string) {
	for line := range strings.Lines(string(w.tail)) {
		line = strings.Trim(stampPattern.ReplaceAllString(line, ""), " \t\r\n")
		if line != "" && !narrationPattern.MatchString(line) && (faultPattern.MatchString(line) || !faultPattern.MatchString(words)) {
			words = line
		}
	}
	return words
}
