// Package events writes results, as JSON lines or for people.
package events

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Event is something to report. Its JSON has an "event" field.
type Event interface{ fmt.Stringer }

// Writer writes one event a line.
type Writer struct {
	To   io.Writer
	JSON bool
}

// Write writes an event.
func (w Writer) Write(e Event) error {
	if w.JSON {
		return json.NewEncoder(w.To).Encode(e)
	}
	_, err := fmt.Fprintln(w.To, e)
	return err
}

// Fault names a problem with a device or an input.
type Fault struct {
	Event   string `json:"event"`
	Message string `json:"message"`
}

// NewFault returns the event for an error.
func NewFault(err error) Fault { return Fault{"fault", err.Error()} }

func (f Fault) String() string { return Printable(f.Message) }

// Printable returns users' text as it is, or quoted if it could break the line or
// steer a terminal.
func Printable(text string) string {
	if strings.ContainsFunc(text, unicode.IsControl) {
		return strconv.Quote(text)
	}
	return text
}

// Round keeps the given number of decimals.
func Round(v float64, decimals int) float64 {
	return math.Round(v*math.Pow10(decimals))/math.Pow10(decimals) + 0 // + 0 turns -0 into 0
}

// Count returns n with its noun, as in "1 saccade" and "2 saccades".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// UTF8 returns a name as JSON and TOML can hold it. A file's name is any bytes, and
// those that are not UTF-8 are read as Latin-1, so that two such names stay two.
func UTF8(name string) string {
	var text strings.Builder
	for len(name) > 0 {
		r, size := utf8.DecodeRuneInString(name)
		if size == 1 {
			r = rune(name[0])
		}
		text.WriteRune(r)
		name = name[size:]
	}
	return text.String()
}
