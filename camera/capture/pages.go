package capture

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"example.org/saccade/camera"
)

// Kind is what a file holds.
type Kind int

// The kinds. Open gives the frames of each.
const (
	Picture Kind = iota // one, or nothing that can be read
	Pages               // several pictures, as in a scanner's TIFF
	Video               // an animated GIF or PNG included
)

// KindOf goes by a video's extension, and by a picture's content.
func KindOf(path string) Kind {
	if IsVideo(path) {
		return Video
	}
	file, size, err := openFile(path)
	if err != nil {
		return Picture
	}
	defer file.Close()
	r := &fields{from: file, size: size}
	switch format, _ := recognise(r); {
	case format.animated != nil && format.animated(r):
		return Video
	case format.pages != nil && len(format.pages(r)) > 1:
		return Pages
	}
	return Picture
}

// pages plays the pictures in one file.
type pages struct {
	file   *os.File
	fields *fields
	all    []pictureFormat
	grey   bool
	seq    uint64
}

func (o Opts) openPages(path string) (*pages, error) {
	file, size, err := openFile(path)
	if err != nil {
		return nil, err
	}
	p := &pages{file: file, fields: &fields{from: file, size: size}, grey: o.Grey}
	format, err := recognise(p.fields)
	if err != nil || format.pages == nil { // it has changed since KindOf looked
		return nil, errors.Join(cmp.Or(err, errFormat), file.Close())
	}
	p.all = format.pages(p.fields)
	return p, nil
}

func (p *pages) Next(context.Context) (camera.Frame, error) {
	seq := p.seq
	if seq == uint64(len(p.all)) {
		return camera.Frame{}, io.EOF
	}
	p.seq++
	p.fields.err = nil // one page's fault is not the next one's
	pixels, h, err := p.all[seq].read(p.fields, p.grey)
	if err != nil {
		return camera.Frame{}, &camera.BadFrameError{Seq: seq, Err: fmt.Errorf("%s: in frame %d, %w", p.file.Name(), seq, err)}
	}
	frame := toFrame(pixels, h.transparency, h.orientation)
	frame.Seq = seq
	return frame, nil
}

func (p *pages) Close() error { return p.file.Close() }

// still plays one picture. It is read on opening, so that a bad one fails there.
type still struct {
	frame  camera.Frame
	played bool
}

func (s *still) Next(context.Context) (camera.Frame, error) {
	if s.played {
		return camera.Frame{}, io.EOF
	}
	s.played = true
	return s.frame, nil
}

func (s *still) Close() error { return nil }
