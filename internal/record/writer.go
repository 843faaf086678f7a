package record

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path"
	"path/filepath"

	"example.org/saccade/controller"
	"example.org/saccade/internal/files/output"
	"example.org/saccade/models"
)

// ErrLimit is wrapped by the error of a recording that has reached its size limit.
var ErrLimit = errors.New("it has reached its limit")

// endRoom is kept free under the limit for the last line.
const endRoom = 100

// writer lays a recording out on a disk. It buffers nothing, and writes a step's line
// only after all that the line refers to, so the files are whole whenever it is killed.
type writer struct {
	disk           Disk
	limit, written Size

	steps, events, frames io.WriteCloser
	shape                 Shape // of the present file of frames
	files, index          int
	packs                 map[*models.Pack]string
	buffer                []byte
}

func (w *writer) write(to io.Writer, data []byte) error {
	if w.written += Size(len(data)); w.written > w.limit-endRoom {
		return fmt.Errorf("%w of %v", ErrLimit, w.limit)
	}
	_, err := to.Write(data)
	return err
}

func (w *writer) line(to io.Writer, v any) error {
	text, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return w.write(to, append(text, '\n'))
}

func (w *writer) file(name string, data []byte) error {
	file, err := w.disk.Create(name)
	if err != nil {
		return err
	}
	return errors.Join(w.write(file, data), file.Close())
}

// begin writes the header last: a folder that has one can be read.
func (w *writer) begin(h Header) (err error) {
	if w.steps, err = w.create(StepsFile); err != nil {
		return err
	}
	if w.events, err = w.create(EventsFile); err != nil {
		return err
	}
	if err := w.keep(&h.Search); err != nil {
		return err
	}
	text, err := json.MarshalIndent(h, "", "  ")
	if err != nil {
		return err
	}
	return w.file(HeaderFile, append(text, '\n'))
}

// create is Disk.Create with no file beside an error.
func (w *writer) create(name string) (io.WriteCloser, error) {
	file, err := w.disk.Create(name)
	if err != nil {
		return nil, err
	}
	return file, nil
}

// keep copies a search's pack into the recording, once, so that the original may move or change.
func (w *writer) keep(s *Search) error {
	if s.Pack.Folder = w.packs[s.pack]; s.Pack.Folder != "" {
		return nil
	}
	s.Pack.Folder = fmt.Sprintf("pack-%d", len(w.packs)+1)
	w.packs[s.pack] = s.Pack.Folder
	files, err := s.pack.Files()
	for name, data := range files {
		if err == nil {
			err = w.file(path.Join(s.Pack.Folder, name), data)
		}
	}
	return err
}

func (w *writer) step(s *Step) error {
	for _, search := range s.searches() {
		if err := w.keep(search); err != nil {
			return err
		}
	}
	if s.Frame != nil {
		if err := w.frame(s.Frame); err != nil {
			return err
		}
	}
	return w.line(w.steps, s)
}

func (s *Step) searches() (all []*Search) {
	if s.Pickup != nil {
		all = append(all, s.Pickup.Search)
	}
	for _, o := range s.Orders {
		if o.Kind == controller.Use {
			all = append(all, o.Search)
		}
	}
	return all
}

// frame writes a frame's pixels, and notes where.
func (w *writer) frame(f *Frame) (err error) {
	if f.Shape != w.shape {
		if err := closeAll(&w.frames); err != nil {
			return err
		}
		w.shape, w.files, w.index = f.Shape, w.files+1, 0
		if w.frames, err = w.create(f.file(w.files)); err != nil {
			return err
		}
	}
	preamble := f.preamble(w.index)
	w.buffer = f.encode(append(w.buffer[:0], preamble...), f.Pixels)
	f.File, f.Index, f.CRC = f.file(w.files), w.index, crc32.ChecksumIEEE(w.buffer[len(preamble):])
	w.index++
	return w.write(w.frames, w.buffer)
}

// end closes the files. It says why in the last line, unless a write has failed and
// may have left half of one.
func (w *writer) end(cause error, unkept uint64) (err error) {
	switch w.written = 0; {
	case cause == nil:
		err = w.line(w.steps, ending{Finished, unkept})
	case errors.Is(cause, ErrLimit):
		err = w.line(w.steps, ending{End: AtLimit})
	}
	return errors.Join(err, closeAll(&w.frames, &w.steps, &w.events))
}

func closeAll(files ...*io.WriteCloser) (err error) {
	for _, file := range files {
		if *file != nil {
			err, *file = errors.Join(err, (*file).Close()), nil
		}
	}
	return err
}

// Disk is where a recording's files go.
type Disk interface {
	// Create makes a file that does not exist yet. The name may have a folder.
	Create(name string) (io.WriteCloser, error)
}

// Folder is a Disk.
type Folder string

// NewFolder returns a folder for a recording, which its first file makes. One that exists must be empty.
func NewFolder(path string) (Folder, error) {
	return Folder(path), output.CheckEmpty(path)
}

// Create implements Disk. Unlike other output, a recording grows in place, so as to outlast a kill.
func (f Folder) Create(name string) (io.WriteCloser, error) {
	path := filepath.Join(string(f), name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
}
