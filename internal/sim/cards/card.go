// Package cards gives a real camera something to find: a web page that shows
// the paper's displays, and cards to print.
package cards

import (
	"cmp"
	"image"
	"math"
	"math/rand/v2"
	"slices"

	"golang.org/x/image/draw"

	"example.org/saccade/internal/sim/mnist"
)

const (
	classes = 10
	// cardPixels is a card's side: over 200 to the inch on the largest printed one.
	cardPixels = 1008
	// cardMargin lies round MNIST's box, and leaves the ink half of the card's height.
	cardMargin = cardPixels * 3 / 20
)

// deck holds each class's lighter digits, the most typical first. A card is for trying a
// rig, which a digit that people misread would only confuse.
type deck [classes][]mnist.Digit

// newDeck needs digits of every class.
func newDeck(digits []mnist.Digit) (d deck) {
	var sums [classes][mnist.Side * mnist.Side]float64
	for _, digit := range digits {
		d[digit.Label] = append(d[digit.Label], digit)
		for i, ink := range digit.Ink {
			sums[digit.Label][i] += float64(ink)
		}
	}
	likeness, weight := map[mnist.Digit]float64{}, map[mnist.Digit]float64{}
	for _, digit := range digits {
		var overlap, energy float64
		for i, ink := range digit.Ink {
			overlap += float64(ink) * sums[digit.Label][i]
			energy += float64(ink) * float64(ink)
		}
		likeness[digit], weight[digit] = overlap/math.Sqrt(energy), energy
	}
	for label, class := range d {
		// Heavy strokes overlap the average best, but their loops are blots.
		slices.SortStableFunc(class, func(a, b mnist.Digit) int { return cmp.Compare(weight[a], weight[b]) })
		d[label] = class[:(len(class)+1)/2]
		slices.SortStableFunc(d[label], func(a, b mnist.Digit) int { return cmp.Compare(likeness[b], likeness[a]) })
	}
	return d
}

// deal returns one card's digit. Each run of ten indices holds every class once.
func (d *deck) deal(seed uint64, index int) mnist.Digit {
	const typicalShare = 10 // the best tenth
	rng := rand.New(rand.NewPCG(seed, uint64(index/classes)))
	class := d[rng.Perm(classes)[index%classes]]
	return class[rng.IntN(max(len(class)/typicalShare, 1))]
}

// card draws a digit in black on white. Interpolating the ink and then cutting it
// at half strength gives a smooth outline, where enlarging alone gives a blur.
func card(digit mnist.Digit) *image.Gray {
	const sharpness = 12 // leaves an edge two or three pixels wide
	ink := digit.Picture()
	enlarged := image.NewRGBA(image.Rect(0, 0, cardPixels, cardPixels)) // the one kind that draw fills quickly
	bSpline.Scale(enlarged, enlarged.Rect.Inset(cardMargin), ink, ink.Rect, draw.Src, nil)
	picture := image.NewGray(enlarged.Rect)
	for i := range picture.Pix {
		picture.Pix[i] = uint8(min(max(128-sharpness*(int(enlarged.Pix[4*i])-128), 0), 255))
	}
	return picture
}

// bSpline smooths as it interpolates, so that no trace of the pixel grid is left.
var bSpline = draw.Kernel{Support: 2, At: func(t float64) float64 {
	outer, inner := 2-t, max(1-t, 0)
	return (outer*outer*outer - 4*inner*inner*inner) / 6
}}
