package search

import (
	"cmp"
	"math"
	"slices"

	"example.org/saccade/camera"
	"example.org/saccade/controller/world"
	"example.org/saccade/models"
)

// tile is one view of the retina, which looks for targets of one octave of sizes.
type tile struct {
	at   camera.Gaze // in the world
	odds float64     // of a target being in it, before anything is seen
}

// layTiles covers a picture at every scale, and returns the tiles with the
// likeliest last. Each octave is as likely as any other, so coarse tiles come
// before fine ones. Those near an expected place, if there is one, come sooner.
func layTiles(tiles []tile, traits *models.Traits, sizes Sizes, v world.View, expected *Answer) []tile {
	const (
		// The top octave may be stretched by this much, rather than add another.
		stretch = 1.1
		// Of two octaves with one tile each, the coarser goes first: part of a digit can look like another.
		coarserFirst = 1.05
	)
	band, width, height := traits.Decision.Scan.Band, float64(v.Size.X), float64(v.Size.Y)
	octaves := max(int(math.Ceil(math.Log2(sizes.Max/sizes.Min/stretch))), 1)
	tiles = tiles[:0]
	for octave := range octaves {
		scale := math.Ldexp(sizes.Min/band, octave)
		// No target's centre is nearer to the edge than a third of its height.
		inset := band / 3 * scale
		along := func(side float64) int {
			return max(int(math.Ceil((side-2*inset)/(traits.Decision.Scan.Pitch*scale))), 1)
		}
		cols, rows := along(width), along(height)
		for i := range cols * rows {
			u, w := (float64(i%cols)+0.5)/float64(cols)-0.5, (float64(i/cols)+0.5)/float64(rows)-0.5
			t := tile{
				at: v.World(camera.Gaze{X: width/2 + u*(width-2*inset), Y: height/2 + w*(height-2*inset), Scale: scale}),
				// People point cameras at things, so the middle goes first.
				odds: math.Pow(coarserFirst, float64(octave)) * (1.1 - 0.4*(u*u+w*w)) / float64(octaves*cols*rows),
			}
			if expected != nil {
				t.odds += nearness(traits, t.at, expected.Gaze)
			}
			tiles = append(tiles, t)
		}
	}
	slices.SortStableFunc(tiles, func(a, b tile) int { return cmp.Compare(a.odds, b.odds) })
	if expected != nil {
		tiles = append(tiles, tile{surveyOf(traits, expected.Gaze), 2})
	}
	return tiles
}

// surveyOf returns the gaze at which Where sees a target best: in the middle of its octave.
func surveyOf(traits *models.Traits, target camera.Gaze) camera.Gaze {
	target.Scale *= traits.TargetHeight / (traits.Decision.Scan.Band * math.Sqrt2)
	return target
}

// nearness is the odds that a tile holds a target that has moved from where it was expected.
func nearness(traits *models.Traits, at, expected camera.Gaze) float64 {
	centre := surveyOf(traits, expected)
	away, octaves := distance(centre, at)/traits.Decision.Scan.Pitch, math.Log2(at.Scale/centre.Scale)
	return 0.5 * math.Exp(-2*octaves*octaves) / (1 + away*away)
}
