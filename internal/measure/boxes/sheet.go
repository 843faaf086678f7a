package boxes

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.org/saccade/internal/events"
)

// Sheet is a CSV file of boxes.
type Sheet struct {
	Path     string
	ByFrame  bool      // it is about a video, not about picture files
	Pictures []Picture // in the order of their first rows
}

// Picture is a frame or a file, with all the targets in it.
type Picture struct {
	Frame uint64
	File  string
	Boxes []Box
	line  int // of its first row
}

var boxColumns = []string{"x", "y", "width", "height"}

// Read reads a sheet whose labels must be among those given.
func Read(file string, labels []string) (*Sheet, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	if text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	lines := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(events.UTF8(string(text)))
	// The separator is the one with which there is a header.
	for _, separator := range ",;\t" {
		t := table{Reader: csv.NewReader(strings.NewReader(lines))}
		if t.Comma, t.FieldsPerRecord, t.TrimLeadingSpace = separator, -1, separator != '\t'; t.findHeader() {
			s := &Sheet{Path: file, ByFrame: !slices.Contains(t.header, "file")}
			return s, s.fill(&t, labels)
		}
	}
	return nil, fmt.Errorf("%s has no header; it needs the columns frame (or file), label, x, y, width and height", file)
}

// table reads rows by the names of their columns.
type table struct {
	*csv.Reader
	header, row []string
}

// next moves to the next row that is not blank.
func (t *table) next() (err error) {
	for t.row = nil; err == nil && strings.Join(t.row, "") == ""; {
		t.row, err = t.Read()
		for i, cell := range t.row {
			t.row[i] = strings.TrimSpace(cell)
		}
	}
	return err
}

func (t *table) findHeader() bool {
	for t.next() == nil {
		t.header = nil
		for _, cell := range t.row {
			t.header = append(t.header, strings.ToLower(cell))
		}
		if slices.Contains(t.header, "label") {
			return true
		}
	}
	return false
}

func (t *table) cell(column string) string {
	if i := slices.Index(t.header, column); i < len(t.row) {
		return t.row[i]
	}
	return ""
}

func (s *Sheet) fill(t *table, labels []string) error {
	key := "file"
	if s.ByFrame {
		key = "frame"
	}
	for _, column := range append([]string{key, "label"}, boxColumns...) {
		if i := slices.Index(t.header, column); i < 0 || slices.Contains(t.header[i+1:], column) {
			return fmt.Errorf("%s needs one column %q; its header is frame (or file), label, x, y, width, height", s.Path, column)
		}
	}
	places := map[string]int{}
	for err := t.next(); !errors.Is(err, io.EOF); err = t.next() {
		if err != nil {
			return fmt.Errorf("%s: %w", s.Path, err)
		}
		p, err := t.picture(s.ByFrame, labels)
		if err != nil {
			return fmt.Errorf("%s:%d: %w", s.Path, p.line, err)
		}
		if i, seen := places[p.String()]; seen {
			s.Pictures[i].Boxes = append(s.Pictures[i].Boxes, p.Boxes...)
		} else {
			places[p.String()], s.Pictures = len(s.Pictures), append(s.Pictures, p)
		}
	}
	if len(s.Pictures) == 0 {
		return fmt.Errorf("%s has no rows below its header", s.Path)
	}
	return nil
}

func (p Picture) String() string {
	if p.File != "" {
		return p.File
	}
	return fmt.Sprint("frame ", p.Frame)
}

// picture returns the present row, as a picture with at most one box.
func (t *table) picture(byFrame bool, labels []string) (p Picture, err error) {
	if p.line, _ = t.FieldPos(0); len(t.row) > len(t.header) && strings.Join(t.row[len(t.header):], "") != "" {
		return p, errors.New("the row has more cells than the header")
	}
	if byFrame {
		frame, err := t.number("frame")
		if err != nil || frame < 0 || frame != math.Trunc(frame) {
			return p, fmt.Errorf("frame is %q, and must be a whole number from 0, in plain digits", t.cell("frame"))
		}
		p.Frame = uint64(frame)
	} else if p.File = path.Clean(strings.ReplaceAll(t.cell("file"), `\`, "/")); p.File == "." {
		return p, errors.New("the row names no file")
	}
	label := t.cell("label")
	if label == "" {
		if slices.ContainsFunc(boxColumns, func(column string) bool { return strings.Trim(t.cell(column), "0") != "" }) {
			return p, errors.New("the box has no label; to say that nothing is there, leave the box empty too")
		}
		return p, nil
	}
	if label != Unsure && !slices.Contains(labels, label) {
		return p, fmt.Errorf("the pack has no label %q; it has %s", label, strings.Join(labels, ", "))
	}
	var v [4]float64
	for i, column := range boxColumns {
		if v[i], err = t.number(column); err != nil {
			return p, err
		}
	}
	if p.Boxes = []Box{{label, v[0], v[1], v[2], v[3]}}; v[2] < 1 || v[3] < 1 {
		return p, errors.New("width and height must be at least 1; they are in pixels")
	}
	return p, nil
}

var thousands = regexp.MustCompile(`^[1-9]\d{0,2}[.,]\d{3}$`)

// number reads a cell with a decimal point or comma.
func (t *table) number(column string) (float64, error) {
	text := t.cell(column)
	if thousands.MatchString(text) && (t.Comma == ';' || strings.Contains(text, ",")) {
		return 0, fmt.Errorf("%s is %q, which may be thousands or decimals; write a whole number in plain digits", column, text)
	}
	v, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	if err != nil || !(math.Abs(v) < 1e9) {
		return 0, fmt.Errorf("%s is %q, and must be a number of pixels", column, text)
	}
	return v, nil
}

// Labels returns those of the boxes that must be found, each once.
func (s *Sheet) Labels() (labels []string) {
	for _, p := range s.Pictures {
		for _, b := range p.Boxes {
			if b.Label != Unsure && !slices.Contains(labels, b.Label) {
				labels = append(labels, b.Label)
			}
		}
	}
	return labels
}
