package scene

import (
	"encoding/binary"
	"image"
	"math"

	"example.org/saccade/internal/native/opencv"
)

// The loops over pixels here share nothing, and are kept from the race detector, which would make them ten times slower.

// colour is red, green and blue, from 0 to 255.
type colour [3]float64

func colourAt(picture *image.RGBA, x, y int) colour {
	p := picture.Pix[y*picture.Stride+4*x:]
	return colour{float64(p[0]), float64(p[1]), float64(p[2])}
}

// meanColour leaves out what is transparent.
func meanColour(picture *image.RGBA) (mean colour) {
	cover := 1.0
	for p := picture.Pix; len(p) > 0; p = p[4:] {
		mean, cover = colour{mean[0] + float64(p[0]), mean[1] + float64(p[1]), mean[2] + float64(p[2])}, cover+float64(p[3])
	}
	return mean.times(255 / cover)
}

func (c colour) times(k float64) colour { return colour{k * c[0], k * c[1], k * c[2]} }

func (c colour) grey() float64 { return (c[0] + c[1] + c[2]) / 3 }

// apart is the largest difference in a channel.
func (c colour) apart(d colour) float64 {
	return max(math.Abs(c[0]-d[0]), math.Abs(c[1]-d[1]), math.Abs(c[2]-d[2]))
}

// tone is an affine map of colours: each row gives a channel from red, green, blue and 255.
type tone [3][4]float64

// hue returns the tone that turns colours about the grey axis and scales their saturation.
func hue(radians, saturation float64) (t tone) {
	sin, cos := math.Sincos(radians)
	for row := range t {
		for col := range 3 {
			across := [3]float64{0, -sin, sin}[(col-row+3)%3] / math.Sqrt(3)
			t[row][col] = 1.0/3 + saturation*(cos*(float64(count(row == col))-1.0/3)+across)
		}
	}
	return t
}

// lit returns t followed by a gain for each channel and a veil of grey.
func (t tone) lit(gain colour, veil float64) tone {
	for row := range t {
		for col := range t[row] {
			t[row][col] *= gain[row]
		}
		t[row][3] += veil / 255
	}
	return t
}

func (t tone) of(c colour) (result colour) {
	for i, row := range t {
		result[i] = row[0]*c[0] + row[1]*c[1] + row[2]*c[2] + row[3]*255
	}
	return result
}

// apply changes a picture whose colours are premultiplied.
//
//go:norace
func (t tone) apply(picture *image.RGBA) {
	var m [3][4]int32
	for i := range 12 {
		m[i/4][i%4] = int32(math.Round(1024 * t[i/4][i%4]))
	}
	for p := picture.Pix; len(p) >= 4; p = p[4:] {
		r, g, b, a := int32(p[0]), int32(p[1]), int32(p[2]), int32(p[3])
		p[0] = uint8(min(max((m[0][0]*r+m[0][1]*g+m[0][2]*b+m[0][3]*a)>>10, 0), a))
		p[1] = uint8(min(max((m[1][0]*r+m[1][1]*g+m[1][2]*b+m[1][3]*a)>>10, 0), a))
		p[2] = uint8(min(max((m[2][0]*r+m[2][1]*g+m[2][2]*b+m[2][3]*a)>>10, 0), a))
	}
}

func newSprite(size image.Point, c colour) *image.RGBA {
	picture := image.NewRGBA(image.Rect(0, 0, max(size.X, 1), max(size.Y, 1)))
	copy(picture.Pix, []byte{clampLevel(float32(c[0])), clampLevel(float32(c[1])), clampLevel(float32(c[2])), 255})
	for n := 4; n < len(picture.Pix); n *= 2 {
		copy(picture.Pix[n:], picture.Pix[:n])
	}
	return picture
}

// mask makes a picture transparent by a cover from 0 to 1, which is asked for at
// each pixel's index and at its place, from -1 to 1 along each side.
//
//go:norace
func mask(picture *image.RGBA, cover func(i int, u, v float64) float64) {
	w, h := picture.Rect.Dx(), picture.Rect.Dy()
	for i := range w * h {
		if c := cover(i, float64(2*(i%w)+1)/float64(w)-1, float64(2*(i/w)+1)/float64(h)-1); c < 1 {
			store(picture.Pix[4*i:], weigh(fetch(picture.Pix[4*i:]), uint64(256*max(c, 0))))
		}
	}
}

// A pixel's four channels are worked on at once, each in 16 bits of a word.
const lowBytes = 0x00ff00ff00ff00ff

//go:norace
func fetch(p []byte) uint64 {
	v := uint64(binary.LittleEndian.Uint32(p))
	return (v | v<<24) & lowBytes
}

//go:norace
func store(p []byte, v uint64) { binary.LittleEndian.PutUint32(p, uint32(v|v>>24)) }

// weigh scales a pixel by so many 256ths, and mix goes so many from one to another.
func weigh(v, share uint64) uint64 { return v * share >> 8 & lowBytes }

func mix(a, b, share uint64) uint64 {
	return (a*(256-share) + b*share + 0x0080008000800080) >> 8 & lowBytes
}

// between interpolates from the first pixel of p to its neighbours, by 256ths.
//
//go:norace
func between(p []byte, stride int, right, down uint64) uint64 {
	return mix(mix(fetch(p), fetch(p[4:]), right), mix(fetch(p[stride:]), fetch(p[stride+4:]), right), down)
}

// layOver puts a premultiplied pixel over the first of p.
//
//go:norace
func layOver(p []byte, pixel uint64) { store(p, pixel+weigh(fetch(p), 256-pixel>>48)) }

// paste lays src over dst through a warp that does not shrink it much. It returns how
// well it shows: the mean change of a pixel that it covers, in the channel that changes most.
//
//go:norace
func paste(dst, src *image.RGBA, w warp) float64 {
	changed, covered := 0, 1
	area, back := dst.Rect.Intersect(w.bounds(src.Rect)), w.inverse()
	framed := image.NewRGBA(src.Rect.Inset(-1)) // so that its edges fade like any other
	for y := range src.Rect.Dy() {
		copy(framed.Pix[framed.PixOffset(0, y):], src.Pix[y*src.Stride:][:src.Stride])
	}
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			fu, fv := back.apply(float64(x)+0.5, float64(y)+0.5)
			if u, v := int(256*fu)+128, int(256*fv)+128; uint(u>>8) <= uint(src.Rect.Max.X) && uint(v>>8) <= uint(src.Rect.Max.Y) {
				p, pixel := dst.Pix[y*dst.Stride+4*x:][:4], between(framed.Pix[v>>8*framed.Stride+u>>8*4:], framed.Stride, uint64(u&255), uint64(v&255))
				r, g, b := int(p[0]), int(p[1]), int(p[2])
				layOver(p, pixel)
				r, g, b = r-int(p[0]), g-int(p[1]), b-int(p[2])
				changed, covered = changed+max(r, -r, g, -g, b, -b), covered+int(pixel>>48)
			}
		}
	}
	return 255 * float64(changed) / float64(covered)
}

// tile covers dst with src, which is reflected at its edges, through an affine warp.
//
//go:norace
func tile(dst, src *image.RGBA, w warp) {
	const one = 1 << 16
	back, right, bottom := w.inverse(), (src.Rect.Dx()-1)*one-1, (src.Rect.Dy()-1)*one-1
	if right < 0 || bottom < 0 {
		return
	}
	// Places go round a period of twice the length, whose second half runs backwards.
	fixed := func(v float64, last int) int { return (int(v*one)%(2*last) + 2*last) % (2 * last) }
	du, dv := fixed(back[0]/back[8], right), fixed(back[3]/back[8], bottom)
	for y := range dst.Rect.Dy() {
		fu, fv := back.apply(0.5, float64(y)+0.5)
		u, v := fixed(fu-0.5, right), fixed(fv-0.5, bottom)
		for row := dst.Pix[y*dst.Stride:][:dst.Stride]; len(row) >= 4; row = row[4:] {
			x, y := min(u, 2*right-u), min(v, 2*bottom-v)
			layOver(row, between(src.Pix[y>>16*src.Stride+x>>16*4:], src.Stride, uint64(x>>8&255), uint64(y>>8&255)))
			if u += du; u >= 2*right {
				u -= 2 * right
			}
			if v += dv; v >= 2*bottom {
				v -= 2 * bottom
			}
		}
	}
}

// colourPhoto is a colour picture at ever halved sizes.
type colourPhoto []*image.RGBA

func newColourPhoto(picture *image.RGBA) colourPhoto {
	levels := colourPhoto{picture}
	for min(picture.Rect.Dx(), picture.Rect.Dy()) >= 16 {
		picture = opencv.ResizeRGBA(picture, picture.Rect.Size().Div(2))
		levels = append(levels, picture)
	}
	return levels
}

// show covers dst with a random part of the photograph, which spans some share of it.
func (p colourPhoto) show(d dice, dst *image.RGBA, share, radians float64, flip bool) {
	full, size := p[0].Rect.Size(), dst.Rect.Size()
	shrink := share * math.Sqrt(float64(full.X*full.Y)/float64(size.X*size.Y))
	level := p[min(max(int(math.Log2(shrink)+0.6), 0), len(p)-1)]
	zoom, room := float64(full.X)/float64(level.Rect.Dx())/shrink, max(1-share, 0.1)/2
	place := centred(level.Rect).then(move(d.uniform(-room, room)*float64(level.Rect.Dx()), d.uniform(-room, room)*float64(level.Rect.Dy())))
	tile(dst, level, place.then(stretch(zoom*float64(1-2*count(flip)), zoom, 0)).then(turn(radians)).then(centred(dst.Rect).inverse()))
}
