package sim

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"math/rand/v2"
	"sync"

	"example.org/saccade/camera"
	"example.org/saccade/internal/native/opencv"
)

// Panorama is an equirectangular picture of all directions, with straight ahead in
// its middle. It is safe for concurrent use.
type Panorama struct {
	picture *image.Gray
	sized   sync.Map // by width

	tint   func(plane) *image.Gray // makes a chroma plane
	chroma []*Panorama             // both, after InColour
}

// NewPanorama returns the panorama of a picture.
func NewPanorama(picture *camera.Frame) *Panorama {
	return &Panorama{picture: Grey(picture), tint: func(p plane) *image.Gray { return p.of(picture.RGBA(), picture.Size()) }}
}

// Grey returns a frame's brightness, upright.
func Grey(f *camera.Frame) *image.Gray { return luma.of(f.RGBA(), f.Size()) }

// Room returns a panorama of blotchy walls hung with panels of all sizes.
func Room() *Panorama {
	rng, size := rand.New(rand.NewPCG(1, 1)), image.Pt(2048, 1024)
	room := blotches(rng, size, 24)
	panels := make([]image.Rectangle, 1500)
	for i := range panels {
		side := func() int { return int(10 * math.Exp2(3.3*rng.Float64()*rng.Float64())) }
		at, across := image.Pt(rng.IntN(size.X), rng.IntN(size.Y)), side()
		panels[i] = image.Rectangle{at, at.Add(image.Pt(across, across*(3+rng.IntN(4))/5))}
		draw.Draw(room, panels[i], image.NewUniform(color.Gray{uint8(30 + rng.IntN(190))}), image.Point{}, draw.Src)
	}
	for i, grain := range blotches(rng, size, 400).Pix {
		room.Pix[i] = uint8((7*int(room.Pix[i]) + int(grain)) / 8)
	}
	return &Panorama{picture: opencv.Blur(room, 0.6, 0.6), tint: func(p plane) *image.Gray { return tintRoom(p, size, panels) }}
}

// Void returns a panorama of mid-grey, which is what surrounds the paper's display.
func Void() *Panorama {
	grey := &image.Gray{Pix: []byte{128, 128}, Stride: 2, Rect: image.Rect(0, 0, 2, 1)}
	return &Panorama{picture: grey, tint: func(plane) *image.Gray { return grey }}
}

// blotches returns smooth noise with so many patches across.
func blotches(rng *rand.Rand, size image.Point, across int) *image.Gray {
	coarse := image.NewGray(image.Rect(0, 0, across, max(across*size.Y/size.X, 2)))
	for i := range coarse.Pix {
		coarse.Pix[i] = uint8(50 + rng.IntN(156))
	}
	return opencv.Resize(coarse, size)
}

// at returns the panorama about as fine as a camera sees it. Its width is a power of two.
func (p *Panorama) at(focal float64) *image.Gray {
	width := 1 << int(min(math.Round(math.Log2(2*math.Pi*focal)), 13))
	sized, ok := p.sized.Load(width)
	if !ok {
		sized, _ = p.sized.LoadOrStore(width, opencv.Resize(p.picture, image.Pt(width, width/2)))
	}
	return sized.(*image.Gray)
}

// InColour returns the panorama for a colour camera. A rig that stands in it gives
// YUV420 frames instead of grey ones.
func (p *Panorama) InColour() *Panorama {
	return &Panorama{picture: p.picture, tint: p.tint, chroma: []*Panorama{{picture: p.tint(blueChroma)}, {picture: p.tint(redChroma)}}}
}

// tintRoom returns a chroma plane of faintly tinted walls and bolder panels.
func tintRoom(p plane, size image.Point, panels []image.Rectangle) *image.Gray {
	rng := rand.New(rand.NewPCG(2, uint64(p)))
	tint := blotches(rng, size, 12)
	for i, v := range tint.Pix {
		tint.Pix[i] = uint8(p.black() + (int(v)-p.black())/5)
	}
	for _, panel := range panels {
		draw.Draw(tint, panel, image.NewUniform(color.Gray{uint8(p.black() - 30 + rng.IntN(61))}), image.Point{}, draw.Src)
	}
	return tint
}
