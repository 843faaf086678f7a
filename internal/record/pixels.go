package record

import (
	"fmt"

	"example.org/saccade/camera"
)

// Shape is what the frames of one file share. Grey and YUV frames make a YUV4MPEG2
// video. That has no RGB, so BGR frames make a stream of PPM pictures.
type Shape struct {
	Format string `json:"format"`
	Width  int    `json:"width"`
	Height int    `json:"height"`
}

const grey, bgr, yuv420 = "grey", "bgr", "yuv420"

var formats = map[string]camera.Format{grey: camera.Grey, bgr: camera.BGR, yuv420: camera.YUV420}

func shapeOf(f *camera.Frame) Shape {
	return Shape{[...]string{camera.Grey: grey, camera.BGR: bgr, camera.YUV420: yuv420}[f.Format], f.Width, f.Height}
}

func (s Shape) check() error {
	const longest = 1 << 16
	if _, known := formats[s.Format]; !known || min(s.Width, s.Height) < 1 || max(s.Width, s.Height) > longest {
		return fmt.Errorf("%q of %dx%d is no kind of frame", s.Format, s.Width, s.Height)
	}
	return nil
}

// file returns the name of the recording's nth file of frames, from 1.
func (s Shape) file(n int) string {
	if s.Format == bgr {
		return fmt.Sprintf("frames-%03d.ppm", n)
	}
	return fmt.Sprintf("frames-%03d.y4m", n)
}

// preamble returns what comes before the pixels of a file's frame. The rate is nominal.
func (s Shape) preamble(index int) string {
	switch {
	case s.Format == bgr:
		return fmt.Sprintf("P6\n%d %d\n255\n", s.Width, s.Height)
	case index > 0:
		return "FRAME\n"
	}
	colours := map[string]string{grey: "mono", yuv420: "420jpeg"}[s.Format]
	return fmt.Sprintf("YUV4MPEG2 W%d H%d F30:1 Ip A1:1 C%s XCOLORRANGE=FULL\nFRAME\n", s.Width, s.Height, colours)
}

type planeShape struct{ rowBytes, rows int }

func (s Shape) planes() []planeShape {
	switch s.Format {
	case bgr:
		return []planeShape{{3 * s.Width, s.Height}}
	case yuv420:
		chroma := planeShape{(s.Width + 1) / 2, (s.Height + 1) / 2}
		return []planeShape{{s.Width, s.Height}, chroma, chroma}
	}
	return []planeShape{{s.Width, s.Height}}
}

func (s Shape) bytes() (n int64) {
	for _, p := range s.planes() {
		n += int64(p.rowBytes) * int64(p.rows)
	}
	return n
}

// encode appends a frame's pixels as they are stored, without the padding of their rows.
func (s Shape) encode(to []byte, f *camera.Frame) []byte {
	start := len(to)
	for i, p := range s.planes() {
		for y := range p.rows {
			to = append(to, f.Planes[i].Pix[y*f.Planes[i].Stride:][:p.rowBytes]...)
		}
	}
	s.swapColours(to[start:])
	return to
}

// decode returns the frame of some stored pixels, which it takes over.
func (s Shape) decode(pixels []byte) *camera.Frame {
	s.swapColours(pixels)
	f := &camera.Frame{Format: formats[s.Format], Width: s.Width, Height: s.Height}
	for i, p := range s.planes() {
		size := p.rowBytes * p.rows
		f.Planes[i], pixels = camera.Plane{Pix: pixels[:size:size], Stride: p.rowBytes}, pixels[size:]
	}
	return f
}

// swapColours turns BGR into RGB, and back.
func (s Shape) swapColours(p []byte) {
	if s.Format != bgr {
		return
	}
	for ; len(p) >= 3; p = p[3:] {
		p[0], p[2] = p[2], p[0]
	}
}
