package record

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"slices"
	"strings"

	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/internal/media/stream"
	"example.org/saccade/models"
)

// Reader reads a recording's steps in order.
type Reader struct {
	Header Header
	// Once Next has returned io.EOF: how it ends, and how many last steps a gap has taken.
	End    End
	Unkept uint64

	source string // as it was recorded, which may be with a part of a password
	folder fs.FS
	steps  fs.File
	lines  *bufio.Scanner
	line   int
	next   uint64 // the index of the step that is due

	frames       fs.File
	left         int64 // bytes in that
	shape        Shape
	files, index int
}

// Open reads a recording's header.
func Open(folder fs.FS) (*Reader, error) {
	const longestLine = 16 << 20
	r := &Reader{folder: folder}
	text, err := fs.ReadFile(folder, HeaderFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("it is not a recording: it has no " + HeaderFile)
	} else if err != nil {
		return nil, err
	}
	if err := r.Header.parse(text); err != nil {
		return nil, fmt.Errorf("%s: %w", HeaderFile, err)
	}
	r.source, r.Header.Source = r.Header.Source, stream.Name(r.Header.Source)
	if r.steps, err = folder.Open(StepsFile); err != nil {
		return nil, err
	}
	r.lines = bufio.NewScanner(r.steps)
	r.lines.Buffer(nil, longestLine)
	r.lines.Split(wholeLines)
	return r, nil
}

func (h *Header) parse(text []byte) error {
	switch err := json.Unmarshal(text, h); {
	case h.Version > FormatVersion: // a later format's other fields are not the cause worth naming
		return fmt.Errorf("it has format version %d, and this program reads up to %d", h.Version, FormatVersion)
	case err != nil:
		return err
	case h.Version < 1:
		return errors.New("it has no version")
	case h.Rig != nil:
		return h.Rig.check()
	}
	return nil
}

// wholeLines leaves out a last line that was cut off.
func wholeLines(data []byte, _ bool) (int, []byte, error) {
	if line, _, whole := bytes.Cut(data, []byte("\n")); whole {
		return len(line) + 1, line, nil
	}
	return 0, nil, nil
}

// Pack loads the recording's copy of a pack.
func (r *Reader) Pack(p Pack) (*models.Pack, error) {
	folder, err := fs.Sub(r.folder, p.Folder)
	if err != nil {
		return nil, err
	}
	pack, err := models.Load(folder)
	if err != nil {
		return nil, err
	}
	if m := pack.Manifest(); m.What.SHA256 != p.What || m.Where.SHA256 != p.Where {
		return nil, errors.New("its networks are not the ones that were recorded")
	}
	return pack, nil
}

// Next returns the next step with its frame's pixels, or io.EOF.
func (r *Reader) Next() (*Step, error) {
	if !r.lines.Scan() {
		if err := r.lines.Err(); err != nil {
			return nil, fmt.Errorf("%s: %w", StepsFile, err)
		}
		r.End = cmp.Or(r.End, CutOff)
		return nil, io.EOF
	}
	r.line++
	var line struct {
		Step
		ending
	}
	err := json.Unmarshal(r.lines.Bytes(), &line)
	if err == nil && r.End != "" {
		err = errors.New("it comes after the end")
	}
	if err == nil && line.End != "" {
		r.End, r.Unkept = line.End, line.Unkept
		return r.Next()
	}
	if err = cmp.Or(err, r.check(&line.Step)); err != nil {
		return nil, fmt.Errorf("%s line %d: %w", StepsFile, r.line, err)
	}
	line.Stall = strings.ReplaceAll(line.Stall, r.source, r.Header.Source)
	if r.next = line.Index + 1; line.Frame != nil {
		if err := r.read(line.Frame); err != nil {
			return nil, fmt.Errorf("%q, for step %d: %w", line.Frame.File, line.Index, err)
		}
	}
	return &line.Step, nil
}

func (r *Reader) check(s *Step) error {
	for _, o := range s.Orders {
		if err := o.Command().Check(); err != nil && o.Kind != controller.Use && o.Kind != controller.Forget {
			return err
		}
	}
	switch {
	case s.Index < r.next || s.Index > r.next && s.Pickup == nil:
		return fmt.Errorf("step %d comes where step %d should", s.Index, r.next)
	case slices.Contains(s.searches(), nil):
		return errors.New("it changes to no pack")
	case s.Frame == nil && s.Stall == "" && s.BadFrame == "":
		return errors.New("it has neither a frame nor a reason for none")
	case s.Frame == nil:
		return nil
	case r.Header.Rig != nil && (s.Head == nil || !slices.Contains(headStates, s.Head.State) || s.Head.Fatal && s.Head.Fault == ""):
		return errors.New("it lacks the head's state")
	case s.Frame.Orientation > camera.Rotate180|camera.Transpose:
		return fmt.Errorf("%d is no orientation", s.Frame.Orientation)
	}
	return s.Frame.check()
}

// read loads a frame's pixels, which must be the next that were written.
func (r *Reader) read(f *Frame) error {
	if f.Shape != r.shape {
		if err := r.openFrames(f.Shape); err != nil {
			return err
		}
	}
	preamble := f.preamble(r.index)
	size := int64(len(preamble)) + f.bytes()
	switch r.left -= size; {
	case f.File != f.file(r.files) || f.Index != r.index:
		return fmt.Errorf("frame %d of %s is due", r.index, f.file(r.files))
	case r.left < 0:
		return errors.New("the file is cut short")
	}
	data := make([]byte, size)
	if _, err := io.ReadFull(r.frames, data); err != nil {
		return errors.New(err.Error()) // only its words: io.EOF would pass for the recording's end
	}
	pixels, found := bytes.CutPrefix(data, []byte(preamble))
	if r.index++; !found || crc32.ChecksumIEEE(pixels) != f.CRC {
		return errors.New("the pixels are damaged: their checksum is not the one that was recorded")
	}
	f.Pixels = f.decode(pixels)
	f.Pixels.Seq, f.Pixels.Orientation, f.Pixels.Time = f.Seq, f.Orientation, f.Time
	if f.Captured != nil {
		f.Pixels.Captured = Epoch.Add(*f.Captured)
	}
	return nil
}

func (r *Reader) openFrames(shape Shape) error {
	file, err := r.folder.Open(shape.file(r.files + 1))
	if err != nil {
		return err
	}
	r.closeFrames()
	r.frames, r.shape, r.files, r.index = file, shape, r.files+1, 0
	info, err := file.Stat()
	if err == nil {
		r.left = info.Size()
	}
	return err
}

func (r *Reader) closeFrames() {
	if r.frames != nil {
		_ = r.frames.Close() // it was only read
	}
}

// Close frees the files.
func (r *Reader) Close() error {
	r.closeFrames()
	return r.steps.Close()
}
