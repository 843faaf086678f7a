package scene

import (
	"image"
	"math"

	"example.org/saccade/internal/native/opencv"
)

// A pen's stencils are this wide, for digits this tall.
const (
	penSide   = 56
	penHeight = 40
)

// stroke is x and y of the points that a pen passes through, in hundredths of a
// digit's height from its top left.
type stroke []float64

// forms are ways of writing each digit. MNIST is American, and has few of the
// continental ones: a 1 with an upstroke, a barred 7, a 9 with a curled tail.
var forms = [10][][]stroke{
	{{{35, 0, 6, 22, 3, 70, 28, 100, 57, 72, 58, 22, 30, 2, 20, 8}}, {{30, 3, 5, 30, 8, 80, 34, 100, 62, 65, 56, 15, 28, 0}}},
	{
		{{0, 38, 20, 22, 38, 0}, {38, 0, 37, 50, 36, 100}},
		{{0, 62, 22, 34, 42, 0}, {42, 0, 42, 50, 43, 100}},
		{{12, 22, 24, 12, 34, 0}, {34, 0, 33, 50, 32, 100}},
		{{8, 26, 20, 15, 32, 0}, {32, 0, 31, 50, 30, 100}, {4, 100, 30, 99, 58, 99}},
	},
	{
		{{5, 24, 18, 3, 45, 3, 54, 28, 32, 65, 2, 100}, {2, 100, 30, 97, 64, 98}},
		{{8, 20, 28, 0, 52, 15, 46, 58, 20, 98, 2, 88, 18, 75, 45, 94, 68, 96}},
		{{6, 14, 30, 0, 52, 16, 36, 56, 4, 98}, {4, 98, 22, 88, 44, 99, 64, 92}},
	},
	{
		{{6, 12, 30, 0, 52, 16, 42, 40, 22, 47}, {22, 47, 50, 54, 58, 78, 34, 100, 2, 88}},
		{{4, 2, 30, 1, 56, 0}, {56, 0, 38, 22, 20, 42}, {20, 42, 50, 48, 58, 76, 32, 100, 2, 88}},
	},
	{
		{{46, 0, 22, 36, 0, 68}, {0, 68, 34, 67, 68, 66}, {46, 0, 47, 50, 46, 100}},
		{{26, 0, 14, 34, 0, 66}, {0, 66, 32, 66, 66, 64}, {44, 36, 42, 70, 40, 100}},
		{{8, 0, 6, 26, 3, 52}, {3, 52, 32, 52, 64, 50}, {52, 0, 51, 50, 50, 100}},
	},
	{
		{{12, 2, 10, 22, 7, 45}, {7, 45, 34, 38, 57, 58, 50, 90, 24, 100, 2, 88}, {12, 2, 36, 1, 60, 0}},
		{{16, 4, 12, 24, 10, 42}, {10, 42, 42, 46, 54, 72, 32, 99, 0, 92}, {20, 6, 44, 2, 70, 0}},
	},
	{{{50, 2, 24, 14, 4, 56, 14, 94, 42, 98, 58, 72, 38, 50, 8, 66}}, {{40, 0, 14, 38, 5, 78, 28, 100, 55, 82, 46, 56, 22, 64, 16, 90}}},
	{
		{{2, 2, 30, 1, 60, 0}, {60, 0, 40, 50, 24, 100}, {14, 52, 40, 51, 66, 50}},
		{{2, 6, 16, 0, 36, 5, 58, 0}, {58, 0, 42, 48, 32, 100}, {18, 54, 42, 52, 68, 48}},
		{{3, 22, 3, 12, 4, 2}, {4, 2, 30, 1, 58, 0}, {58, 0, 44, 50, 32, 100}, {24, 56, 44, 55, 64, 54}},
		{{0, 2, 30, 1, 62, 0}, {62, 0, 40, 50, 22, 100}},
	},
	{
		{{52, 14, 30, 0, 8, 18, 28, 46, 56, 74, 32, 100, 4, 78, 28, 48, 52, 14}},
		{{30, 0, 8, 20, 30, 44, 52, 20, 30, 0}, {30, 44, 3, 72, 30, 100, 58, 72, 30, 44}},
	},
	{
		{{54, 14, 30, 0, 4, 22, 22, 48, 48, 36, 55, 10}, {55, 10, 56, 56, 44, 92, 22, 100, 4, 86}},
		{{54, 10, 28, 0, 3, 24, 22, 46, 48, 32, 55, 8}, {55, 8, 52, 54, 48, 100}},
	},
}

// doodles are figures that are no digit: a cross, a plus, a tick, a triangle, a
// square, an arrow, a wave, a spiral, a face, a dash and a star.
var doodles = [][]stroke{
	{{0, 0, 80, 100}, {80, 0, 0, 100}},
	{{45, 0, 45, 100}, {0, 50, 90, 50}},
	{{0, 60, 25, 100}, {25, 100, 50, 50, 90, 0}},
	{{50, 0, 0, 100}, {0, 100, 100, 100}, {100, 100, 50, 0}},
	{{0, 0, 90, 0}, {90, 0, 90, 100}, {90, 100, 0, 100}, {0, 100, 0, 0}},
	{{0, 50, 100, 50}, {65, 15, 100, 50}, {65, 85, 100, 50}},
	{{0, 60, 15, 20, 35, 80, 55, 20, 75, 80, 95, 30}},
	{{50, 50, 62, 42, 50, 28, 28, 48, 50, 76, 82, 48, 50, 4, 4, 48, 50, 100}},
	{{50, 0, 2, 48, 50, 100, 98, 50, 50, 0}, {34, 30, 34, 42}, {66, 30, 66, 42}, {26, 62, 50, 78, 74, 62}},
	{{0, 50, 100, 46}},
	{{50, 0, 20, 100}, {20, 100, 100, 36}, {100, 36, 0, 36}, {0, 36, 80, 100}, {80, 100, 50, 0}},
}

// write draws strokes in an unsteady hand, with a pen whose width is a share of the height.
func write(d dice, strokes []stroke, width float64) glyph {
	// One smooth field bends all strokes, so that those that meet still do.
	var waves [4][4]float64
	for i := range waves {
		waves[i] = [4]float64{d.normal(3.5), d.normal(0.035), d.normal(0.035), d.uniform(0, 2*math.Pi)}
	}
	wave := func(i int, x, y float64) float64 {
		return waves[i][0] * math.Sin(waves[i][1]*x+waves[i][2]*y+waves[i][3])
	}
	stencil, wide := newGray(penSide+8, penSide), d.logUniform(0.8, 1.15)
	for _, s := range strokes {
		var xs, ys []float64
		for i := 0; i < len(s); i += 2 {
			x, y := s[i], s[i+1]
			xs = append(xs, 10+wide*penHeight/100*(x+wave(0, x, y)+wave(1, x, y)+d.normal(1.3)))
			ys = append(ys, 8+penHeight/100.0*(y+wave(2, x, y)+wave(3, x, y)+d.normal(1.3)))
		}
		for i := range len(xs) - 1 {
			step := 0.5 / max(math.Hypot(xs[i+1]-xs[i], ys[i+1]-ys[i]), 1)
			for t := 0.0; t <= 1; t += step {
				dab(stencil, catmullRom(xs, i, t), catmullRom(ys, i, t), width*penHeight)
			}
		}
	}
	return newGlyph(stencil)
}

func catmullRom(v []float64, i int, t float64) float64 {
	a, b, c, d := v[max(i-1, 0)], v[i], v[i+1], v[min(i+2, len(v)-1)]
	return b + t/2*(c-a+t*(2*a-5*b+4*c-d+t*(3*(b-c)+d-a)))
}

// dab touches the stencil with a pen. One finer than a pixel leaves a paler mark.
func dab(stencil *image.Gray, x, y, width float64) {
	reach := max(width, 1)/2 + 0.5
	area := image.Rect(int(x-reach), int(y-reach), int(x+reach)+1, int(y+reach)+1).Intersect(stencil.Rect)
	for row := area.Min.Y; row < area.Max.Y; row++ {
		for col := area.Min.X; col < area.Max.X; col++ {
			dx, dy := float64(col)+0.5-x, float64(row)+0.5-y
			if cover := reach - math.Sqrt(dx*dx+dy*dy); cover > 0 {
				p := &stencil.Pix[row*stencil.Stride+col]
				*p = max(*p, uint8(255*min(cover, 1)*min(width, 1)))
			}
		}
	}
}

// retrace writes a digit again along the middle of its strokes, with another pen.
func retrace(digit *image.Gray, width float64) glyph {
	var inked []int
	var on [penSide * penSide]bool
	for i, v := range opencv.Resize(digit, image.Pt(penSide, penSide)).Pix {
		if x, y := i%penSide, i/penSide; v > 100 && min(x, y) > 0 && max(x, y) < penSide-1 {
			on[i], inked = true, append(inked, i)
		}
	}
	thin(&on, inked)
	stencil := newGray(penSide, penSide)
	for _, i := range inked {
		if on[i] {
			dab(stencil, float64(i%penSide)+0.5, float64(i/penSide)+0.5, width*penHeight)
		}
	}
	return newGlyph(stencil)
}

// thin peels strokes down to one pixel (Guo and Hall, 1989).
func thin(on *[penSide * penSide]bool, inked []int) {
	round := [8]int{-penSide, 1 - penSide, 1, penSide + 1, penSide, penSide - 1, -1, -penSide - 1}
	var peel []int
	for pass, idle := 0, 0; idle < 2; pass++ {
		peel = peel[:0]
		for _, at := range inked {
			if !on[at] {
				continue
			}
			// Every second pass works from the opposite side.
			n := func(k int) bool { return on[at+round[(k+4*pass)%8]] }
			crossings, before, after := 0, 0, 0
			for k := 0; k < 8; k += 2 {
				crossings += count(!n(k) && (n(k+1) || n(k+2)))
				before, after = before+count(n(k+7) || n(k)), after+count(n(k) || n(k+1))
			}
			sheltered := (n(4) || n(5) || !n(7)) && n(6)
			if sides := min(before, after); crossings == 1 && sides >= 2 && sides <= 3 && !sheltered {
				peel = append(peel, at)
			}
		}
		for _, at := range peel {
			on[at] = false
		}
		if idle++; len(peel) > 0 {
			idle = 0
		}
	}
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}
