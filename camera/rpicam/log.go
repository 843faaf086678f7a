package rpicam

import (
	"bytes"
	"regexp"
	"strings"
)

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
