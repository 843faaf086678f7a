package camera

import (
	"image"
	"image/color"
)

// Window is a square patch read from a frame, upright and centred on a gaze.
// It keeps its working memory between reads, so it belongs to one goroutine.
type Window struct {
	Size int
	// Taps, unless 0, bounds the cost of a read at any scale: a window pixel is
	// then the mean of about Taps x Taps of the pixels under it, not of all.
	Taps int
	// Planes holds Size x Size bytes of luma and, in a colour window, as many
	// of Cb and of Cr.
	Planes [][]byte

	sampler sampler
}

// midGrey is what a window shows beyond the picture: the display's surround in
// luma, and no colour in chroma.
const midGrey = 128

// NewWindow returns a window of size x size pixels.
func NewWindow(size int, colour bool) *Window {
	w := &Window{Size: size, Planes: [][]byte{make([]byte, size*size)}}
	if colour {
		w.Planes = append(w.Planes, make([]byte, size*size), make([]byte, size*size))
	}
	return w
}

// Read fills the window from f, which must pass Check. Each window pixel is the
// mean of the picture's pixels under it. Read touches only those pixels and,
// once warm, does not allocate.
func (w *Window) Read(f *Frame, g Gaze) {
	g = f.stored(g)
	if f.Format != YUV420 {
		w.sampler.read(w.Planes, w.Size, w.Taps, raster{f.Planes[0], f.Width, f.Height, f.Format == BGR, f.Orientation}, g)
		return
	}
	w.sampler.read(w.Planes[:1], w.Size, w.Taps, raster{f.Planes[0], f.Width, f.Height, false, f.Orientation}, g)
	half := Gaze{X: g.X / 2, Y: g.Y / 2, Scale: g.Scale / 2}
	for i := 1; i < len(w.Planes); i++ {
		chroma := raster{f.Planes[i], (f.Width + 1) / 2, (f.Height + 1) / 2, false, f.Orientation}
		w.sampler.read(w.Planes[i:i+1], w.Size, w.Taps, chroma, half)
	}
}

// Image returns a view of the window that is valid until the next Read.
func (w *Window) Image() image.Image {
	bounds := image.Rect(0, 0, w.Size, w.Size)
	if len(w.Planes) == 1 {
		return &image.Gray{Pix: w.Planes[0], Stride: w.Size, Rect: bounds}
	}
	return &image.YCbCr{
		Y: w.Planes[0], Cb: w.Planes[1], Cr: w.Planes[2],
		YStride: w.Size, CStride: w.Size, SubsampleRatio: image.YCbCrSubsampleRatio444, Rect: bounds,
	}
}

// stored moves a gaze from the upright picture to the stored one.
func (f *Frame) stored(g Gaze) Gaze {
	if f.Orientation&Transpose != 0 {
		g.X, g.Y = g.Y, g.X
	}
	if f.Orientation&MirrorX != 0 {
		g.X = float64(f.Width) - g.X
	}
	if f.Orientation&MirrorY != 0 {
		g.Y = float64(f.Height) - g.Y
	}
	return g
}

// storeBGR writes one colour pixel into however many planes the window has.
func storeBGR(planes [][]byte, at int, b, g, r uint8) {
	if len(planes) == 1 {
		// The luma of color.RGBToYCbCr, without the work for chroma.
		planes[0][at] = uint8((19595*uint32(r) + 38470*uint32(g) + 7471*uint32(b) + 1<<15) >> 16)
		return
	}
	planes[0][at], planes[1][at], planes[2][at] = color.RGBToYCbCr(r, g, b)
}
