package steer

import (
	"image"
	"math/rand/v2"
	"testing"

	"example.org/saccade/actuator"
	"example.org/saccade/camera"
	"example.org/saccade/controller/world"
)

func TestTheMotionCheckTellsWhatTheHeadDid(t *testing.T) {
	rng, blocks := rand.New(rand.NewPCG(1, 1)), make([]byte, 64*64)
	for i := range blocks {
		blocks[i] = byte(rng.IntN(256))
	}
	textured := func(x, y int) byte { return blocks[y/16*64+x/16] }
	horizon := func(_, y int) byte { return blocks[y/16] }
	// The head believes that it has turned 6° to the right, which is about 42 pixels.
	from := world.View{Size: image.Pt(320, 240), Focal: 400}
	to := from
	to.Pose.Pan = actuator.Angle(6)
	for name, c := range map[string]struct {
		scene func(x, y int) byte
		went  image.Point
		want  motion
	}{
		"as far":      {textured, image.Pt(42, 0), asExpected},
		"not so far":  {textured, image.Pt(28, 0), asExpected},
		"nowhere":     {textured, image.Pt(0, 0), stuck},
		"backwards":   {textured, image.Pt(-42, 0), wrongWay},
		"down":        {textured, image.Pt(0, 42), wrongWay},
		"to new land": {textured, image.Pt(400, 400), inconclusive},
		"on a wall":   {func(int, int) byte { return 99 }, image.Pt(0, 0), inconclusive},
		"by the sea":  {horizon, image.Pt(0, 0), asExpected},
	} {
		seen := func(at image.Point) *sketch {
			picture := image.NewGray(image.Rectangle{Max: from.Size})
			for i := range picture.Pix {
				picture.Pix[i] = c.scene(100+at.X+i%320, 100+at.Y+i/320)
			}
			return new(sketcher).draw(new(camera.FromGray(picture)), coarse(from))
		}
		var check motionCheck
		check.remember(seen(image.Point{}), from)
		if !check.canTell(to) || check.verify(seen(c.went), to) != c.want || check.canTell(to) {
			t.Errorf("%s: the result is not %v, or the next move does not count from there", name, c.want)
		}
	}
}
