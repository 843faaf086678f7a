// Package expect compares a run's answers with those kept in a file.
package expect

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"example.org/saccade/internal/events"
	"example.org/saccade/internal/files/output"
	"example.org/saccade/internal/files/tomlfile"
)

const (
	formatVersion    = 1
	defaultTolerance = 4
)

// Answer is the part of an answer that must not change.
type Answer struct {
	// File is from Names, or empty for the one source of a live loop.
	File  string   `toml:"file,omitempty"`
	Frame uint64   `toml:"frame"`
	Found bool     `toml:"found"`
	Label string   `toml:"label,omitempty"`
	X     *float64 `toml:"x,omitempty"` // not checked if left out
	Y     *float64 `toml:"y,omitempty"`
}

// Names returns how a run's files are known: by their names alone, so that a
// recording can move, with as many folders as it takes to tell them apart.
func Names(paths []string) []string {
	names, pending := make([]string, len(paths)), make([]int, len(paths))
	for i := range pending {
		pending[i] = i
	}
	for depth := 1; len(pending) > 0; depth++ {
		owners := map[string][]int{}
		for _, i := range pending {
			parts := strings.Split(filepath.ToSlash(filepath.Clean(paths[i])), "/")
			names[i] = strings.Join(parts[max(len(parts)-depth, 0):], "/")
			if depth < len(parts) {
				owners[names[i]] = append(owners[names[i]], i)
			} else {
				owners[names[i]] = append(owners[names[i]], -1) // has no more folders to add
			}
		}
		pending = pending[:0]
		for _, sharing := range owners {
			if len(sharing) > 1 {
				pending = append(pending, slices.DeleteFunc(sharing, func(i int) bool { return i < 0 })...)
			}
		}
	}
	return names
}

// From returns what to keep of an answer.
func From(file string, e events.Answer) Answer {
	file = events.UTF8(file)
	if !e.Found {
		return Answer{File: file, Frame: e.Frame}
	}
	return Answer{file, e.Frame, true, e.Guess, &e.X, &e.Y}
}

func (a Answer) String() string {
	switch {
	case !a.Found:
		return "nothing"
	case a.X == nil || a.Y == nil:
		return fmt.Sprintf("%q", a.Label)
	}
	return fmt.Sprintf("%q at (%g, %g)", a.Label, *a.X, *a.Y)
}

// File is a list of expected answers.
type File struct {
	Version   int      `toml:"version"`
	Tolerance float64  `toml:"tolerance"` // pixels
	Answers   []Answer `toml:"answers,inline,multiline"`

	comments []comment
}

// Kind is a file of expected answers, or one that so far only sets their tolerance.
var Kind = output.Kind{Name: "a list of expected answers", Owns: func(path string) bool {
	var has struct{ Version, Tolerance, Answers any }
	_, err := Read(path)
	return err == nil && tomlfile.Read(path, &has) == nil && (has.Tolerance != nil || has.Answers != nil)
}}

// Read reads the file at path.
func Read(path string) (File, error) {
	f := File{Version: formatVersion, Tolerance: defaultTolerance}
	text, err := os.ReadFile(path)
	if err == nil {
		text, err = tomlfile.AsUTF8(text)
	}
	if err == nil {
		err = tomlfile.Decode(path, text, &f)
		f.comments = commentsIn(string(text), f.Answers)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return f, fmt.Errorf("%w; write it with --update", err)
	case f.Version != formatVersion:
		return f, fmt.Errorf("%s has version %d, and this program reads version %d", path, f.Version, formatVersion)
	case err == nil && !(f.Tolerance >= 0 && f.Tolerance < math.Inf(1)):
		return f, fmt.Errorf("%s: tolerance must be 0 or more pixels", path)
	case err == nil && slices.ContainsFunc(f.Answers, func(a Answer) bool { return !f.meets(a, a) }):
		return f, fmt.Errorf("%s: x and y must be numbers of pixels", path)
	}
	return f, err
}

// Write replaces the file at path, with the comments that were read.
func (f File) Write(path string) error {
	data, err := toml.Marshal(f)
	if err != nil {
		return err
	}
	return Kind.WriteBytes(path, []byte(withComments(string(data), f.Answers, f.comments)))
}
