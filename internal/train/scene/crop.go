package scene

import (
	"image"
	"math"
	"slices"

	"example.org/saccade/internal/native/opencv"
	"example.org/saccade/internal/train/labelled"
)

// Crop is a user's picture of a target, made small. It is immutable.
type Crop struct {
	Label int
	// Picture is premultiplied.
	Picture *image.RGBA
	// Width and Height are shares of the longer side.
	Width, Height float64
	// Length is that side in the user's picture, in pixels.
	Length float64
	// Colourful is false for a grey picture, even one that was saved in colour.
	Colourful bool

	cutout bool // the picture's own transparency parts it from its ground
	plain  bool // it lies on a ground of one colour
	// For a picture that is no cutout: how unlike its corners one must get on the way from the
	// border to each pixel, and the most of that which may be taken for ground.
	barrier *image.Gray
	deepest float64
	cover   *image.Gray // on a plain ground, each pixel's share of the target
}

// NewCrop keeps a picture at up to side pixels, without any transparent margin. It
// returns nil for a picture that is all transparent.
func NewCrop(picture *image.NRGBA, label, side int) *Crop {
	const leastShare = 0.02 // of the longer side, for the shorter
	box := visible(picture)
	if box.Empty() {
		return nil
	}
	longer := float64(max(box.Dx(), box.Dy()))
	c := &Crop{
		Label: label, Length: longer, Picture: labelled.Fit(picture.SubImage(box), side, labelled.Average),
		Width: max(float64(box.Dx())/longer, leastShare), Height: max(float64(box.Dy())/longer, leastShare),
	}
	pixels, vivid, unseen := len(c.Picture.Pix)/4, 0, 0
	for p := c.Picture.Pix; len(p) > 0; p = p[4:] {
		vivid, unseen = vivid+count(max(p[0], p[1], p[2])-min(p[0], p[1], p[2]) > 12), unseen+count(p[3] < 128)
	}
	if c.Colourful, c.cutout = vivid*100 > pixels, unseen > 0 || box != picture.Rect; !c.cutout {
		c.findGround()
	}
	return c
}

// visible returns the box round all that is not transparent.
func visible(picture *image.NRGBA) (box image.Rectangle) {
	const faint = 16
	for y := picture.Rect.Min.Y; y < picture.Rect.Max.Y; y++ {
		row, from, to := picture.Pix[picture.PixOffset(picture.Rect.Min.X, y):], 0, picture.Rect.Dx()
		for from < to && row[4*from+3] < faint {
			from++
		}
		for from < to && row[4*to-1] < faint {
			to--
		}
		box = box.Union(image.Rect(picture.Rect.Min.X+from, y, picture.Rect.Min.X+to, y+1))
	}
	return box
}

func (c *Crop) corners() [4]colour {
	right, bottom := c.Picture.Rect.Dx()-1, c.Picture.Rect.Dy()-1
	return [4]colour{colourAt(c.Picture, 0, 0), colourAt(c.Picture, right, 0), colourAt(c.Picture, 0, bottom), colourAt(c.Picture, right, bottom)}
}

// findGround guesses which pixels are not the target: those that look like a corner
// and are joined to the border by others that do. The guess need not be right, as
// scenes also show the whole picture.
func (c *Crop) findGround() {
	const same = 10 // levels
	w, h, corners := c.Picture.Rect.Dx(), c.Picture.Rect.Dy(), c.corners()
	unlike, barrier, border, even := make([]uint8, w*h), slices.Repeat([]uint8{255}, w*h), 0, 0
	for i := range unlike {
		p := colourAt(c.Picture, i%w, i/w)
		unlike[i] = uint8(min(p.apart(corners[0]), p.apart(corners[1]), p.apart(corners[2]), p.apart(corners[3])))
		if i%w == 0 || i%w == w-1 || i < w || i >= w*(h-1) {
			barrier[i], border, even = unlike[i], border+1, even+count(p.apart(corners[0]) < same)
		}
	}
	for pass := range 4 { // down and right, then up and left
		for k := w + 1; k < w*(h-1)-1; k++ {
			i, step := k, 1
			if pass%2 == 1 {
				i, step = w*h-1-k, -1
			}
			barrier[i] = min(barrier[i], max(unlike[i], min(barrier[i-step], barrier[i-step*w])))
		}
	}
	c.barrier, c.plain = &image.Gray{Pix: barrier, Stride: w, Rect: c.Picture.Rect}, even*2 > border
	// A stroke on paper takes up little of its picture, and a thing in a photograph much.
	kept := 0.4
	if c.plain {
		kept = 0.04
	}
	if c.deepest = float64(slices.Sorted(slices.Values(barrier))[int((1-kept)*float64(w*h))]) / 2; !c.plain {
		return
	}
	// On a plain ground, a pixel of the outline is as much the target as it is unlike the
	// ground, against the most unlike of its neighbours.
	c.cover = newGray(w, h)
	for i, level := range barrier {
		least, most := level, level
		for _, k := range [4]int{i - min(i%w, 1), i + min(w-1-i%w, 1), max(i-w, i%w), i + w*min(h-1-i/w, 1)} {
			least, most = min(least, barrier[k]), max(most, unlike[k])
		}
		if least >= same {
			c.cover.Pix[i] = 255
		} else if level >= same {
			c.cover.Pix[i] = uint8(255 * int(level) / int(most))
		}
	}
}

// inky reports whether it is light on black, as the paper's digits are.
func (c *Crop) inky() bool { return c.plain && !c.Colourful && c.corners()[0].grey() < 24 }

// sized returns a copy of the picture whose longer side is given.
func (c *Crop) sized(extent float64) *image.RGBA {
	return opencv.ResizeRGBA(c.Picture, image.Pt(int(math.Round(c.Width*extent)), int(math.Round(c.Height*extent))))
}

// part makes transparent what may be the ground in a picture of the crop's shape. Each
// call does so differently, so that no one outline becomes part of the target.
func (c *Crop) part(d dice, picture *image.RGBA) {
	const shallowest = 4
	how := d.pick(22, 28, 50)
	if c.plain {
		how = d.pick(15, 10, 75)
	}
	switch {
	case c.cutout || how == 0:
	case how == 1 || c.deepest < shallowest:
		feather(d, picture)
	case c.plain:
		ground := c.corners()[0]
		for i, cover := range opencv.Resize(c.cover, picture.Rect.Size()).Pix {
			p := picture.Pix[4*i:][:4]
			for k, level := range ground { // the ground's share would leave a fringe
				p[k] = min(clampLevel(float32(float64(p[k])-level*float64(255-cover)/255)), cover)
			}
			p[3] = cover
		}
	default:
		depth, barrier := min(d.logUniform(shallowest, 32), c.deepest), opencv.Resize(c.barrier, picture.Rect.Size())
		mask(picture, func(i int, _, _ float64) float64 { return float64(barrier.Pix[i])/depth - 1 })
	}
}

// feather fades a picture's edges, and rounds its corners by some amount.
func feather(d dice, picture *image.RGBA) {
	round, soft := d.Float64(), d.uniform(0.05, 0.3)
	mask(picture, func(_ int, u, v float64) float64 {
		return (1 + soft/2 - round*math.Sqrt(u*u+v*v)/1.1 - (1-round)*max(math.Abs(u), math.Abs(v))) / soft
	})
}

// ground returns the surroundings of the crop as its left and right edges suggest
// them, so many times as high. It is nil for a cutout.
func (c *Crop) ground(times float64) *image.RGBA {
	const alike = 16
	if c.cutout {
		return nil
	}
	w, h := c.Picture.Rect.Dx(), c.Picture.Rect.Dy()
	rows := int(float64(h) * times)
	edges := image.NewRGBA(image.Rect(0, 0, 2, rows))
	for i := range 2 * rows {
		x, y := i%2*(w-1), min(max(i/2-(rows-h)/2, 0), h-1)
		for up := y < h/2; c.barrier.Pix[y*w+x] > alike; { // ends at a corner, if not before
			y += 1 - 2*count(up)
		}
		copy(edges.Pix[4*i:], c.Picture.Pix[4*(y*w+x):][:4])
	}
	return opencv.ResizeRGBA(edges, image.Pt(24, max(rows/2, 2)))
}
