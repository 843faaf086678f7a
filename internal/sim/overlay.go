package sim

import (
	"image"
	"time"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// overlay is the clock that a network camera draws in a corner: white figures with a
// black edge, straight onto the picture. The zero value is ready for use.
type overlay struct{ face font.Face }

func (o *overlay) draw(picture *image.Gray, at time.Duration) {
	size := max(picture.Rect.Dy()/14, 24)
	if o.face == nil { // neither call fails for a font that is built in
		typeface, _ := opentype.Parse(goregular.TTF)
		o.face, _ = opentype.NewFace(typeface, &opentype.FaceOptions{Size: float64(size), DPI: 72})
	}
	text := time.Date(2026, 3, 27, 14, 58, 36, 0, time.UTC).Add(at).Format(time.DateTime)
	write := func(ink image.Image, dx, dy int) {
		(&font.Drawer{Dst: picture, Src: ink, Face: o.face, Dot: fixed.P(size/2+dx, size*5/4+dy)}).DrawString(text)
	}
	for corner := range 4 {
		write(image.Black, corner%2*2-1, corner/2*2-1)
	}
	write(image.White, 0, 0)
}
