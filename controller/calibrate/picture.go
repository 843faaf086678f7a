package calibrate

import (
	"errors"
	"image"
	"math"

	"example.org/saccade/camera"
	"example.org/saccade/internal/native/opencv"
	"example.org/saccade/internal/numeric"
)

// The longer sides of the two copies in which a frame is studied.
const detailSide, thumbnailSide = 384, 96

// picture is a frame, with the copies of it that have been needed.
type picture struct {
	camera.Frame
	thumbnail, detail *image.Gray
	noise             float64 // the most by which a block of the thumbnail differs from itself in another frame
}

func newPicture(f camera.Frame, noise float64) *picture {
	return &picture{Frame: f, thumbnail: shrink(&f, thumbnailSide), noise: noise}
}

// shrink returns a frame upright, in grey, with its longer side so long.
func shrink(f *camera.Frame, side int) *image.Gray {
	size, window := f.Size(), camera.NewWindow(side, false)
	scale := float64(max(size.X, size.Y)) / float64(side)
	window.Taps = 8
	window.Read(f, camera.Gaze{X: float64(size.X) / 2, Y: float64(size.Y) / 2, Scale: scale})
	left, top := int(math.Ceil((float64(side)-float64(size.X)/scale)/2)), int(math.Ceil((float64(side)-float64(size.Y)/scale)/2))
	small := image.NewGray(image.Rect(0, 0, max(side-2*left, 1), max(side-2*top, 1)))
	for y := range small.Rect.Dy() {
		copy(small.Pix[y*small.Stride:][:small.Stride], window.Planes[0][min(top+y, side-1)*side+left:])
	}
	return small
}

func (p *picture) detailed() *image.Gray {
	if p.detail == nil {
		p.detail = shrink(&p.Frame, detailSide)
	}
	return p.detail
}

// block is part of a thumbnail: its mean steps in grey from pixel to pixel, and its change in another.
type block struct{ across, down, change float64 }

func (p *picture) blocks(q *picture) (blocks []block) {
	const side, count = 8, 7 * 7
	a, b, stride := p.thumbnail.Pix, q.thumbnail.Pix, p.thumbnail.Stride
	for top := 0; top+side <= p.thumbnail.Rect.Dy() && p.thumbnail.Rect == q.thumbnail.Rect; top += side {
		for left := 0; left+side <= stride; left += side {
			var across, down, sum, squares float64
			for i := range count {
				at := (top+i/(side-1))*stride + left + i%(side-1)
				v := float64(a[at])
				right, below, difference := float64(a[at+1])-v, float64(a[at+stride])-v, v-float64(b[at])
				across, down, sum, squares = across+right*right, down+below*below, sum+difference, squares+difference*difference
			}
			// A change of exposure is the same all over a block.
			blocks = append(blocks, block{math.Sqrt(across / count), math.Sqrt(down / count), math.Sqrt(max(squares/count-sum*sum/count/count, 0))})
		}
	}
	return blocks
}

// noiseOf returns what counts as noise, from two pictures of a view that is mostly still.
func noiseOf(p, q *picture) float64 {
	const least = 1.2
	changes := []float64{0}
	for _, b := range p.blocks(q) {
		changes = append(changes, b.change)
	}
	return max(least, 1.3*numeric.Median(changes))
}

// compare counts the blocks of a picture that have changed in another, and those
// that have not and whose detail would have shown a shift of a quarter of a pixel.
func (p *picture) compare(q *picture) (changed, steady int) {
	for _, b := range p.blocks(q) {
		if b.change > p.noise+max(b.across, b.down)/4 {
			changed++
		} else if min(b.across, b.down) > 1.3*p.noise {
			steady++
		}
	}
	return changed, steady
}

// same reports whether two pictures are of one view, whatever passes through part of it.
func (p *picture) same(q *picture) bool {
	changed, steady := p.compare(q)
	return steady >= changed
}

func (p *picture) dark() bool {
	const level = 20
	sum := 0
	for _, v := range p.thumbnail.Pix {
		sum += int(v)
	}
	return sum < level*len(p.thumbnail.Pix)
}

var errDark = errors.New("the picture is too dark; keep a light on, and take the cap off the lens")

// check says why a picture has nothing to go by, if it has not.
func (p *picture) check() error {
	const leastBlocks = 8
	switch _, steady := p.compare(p); {
	case steady >= leastBlocks:
		return nil
	case p.dark():
		return errDark
	}
	return errors.New("the picture has too little detail, as of a blank wall; face the rig into a room, and check the focus")
}

// point is a place in a detailed copy, right and up from its middle.
type point struct{ x, y float64 }

func (p point) length() float64 { return math.Hypot(p.x, p.y) }

func (p point) times(k float64) point { return point{k * p.x, k * p.y} }

// pair is where a corner was before a move, and after it.
type pair struct{ before, after point }

// match finds a picture's corners in a later one, round a guess of their shift.
func (p *picture) match(later *picture, guess point) (pairs []pair) {
	const corners = 150
	size := p.detailed().Rect.Size()
	centred := func(p opencv.Point) point {
		return point{float64(p.X) - float64(size.X-1)/2, float64(size.Y-1)/2 - float64(p.Y)}
	}
	from, to := opencv.Match(p.detailed(), later.detailed(), corners, opencv.Point{X: float32(guess.x), Y: float32(-guess.y)})
	for i := range from {
		pairs = append(pairs, pair{centred(from[i]), centred(to[i])})
	}
	return pairs
}
