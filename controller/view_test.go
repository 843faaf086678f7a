package controller

import (
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"example.org/saccade/actuator"
	"example.org/saccade/camera"
)

func TestTheTopRightOfThePictureIsRightAndUp(t *testing.T) {
	v := View{Size: image.Pt(640, 480), Focal: Focal(640, 60), Pose: must(actuator.Degrees(10, 0))}
	pan, tilt := must(v.Direction(v.World(camera.Gaze{X: 640, Y: 0}))).Degrees()
	if math.Abs(pan-40) > 0.01 || math.Abs(tilt-20.56) > 0.01 {
		t.Errorf("pan %.2f, tilt %.2f", pan, tilt)
	}
}

func TestFacingAPlaceCentresIt(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		v := View{Size: image.Pt(640, 480), Focal: 500, Pose: must(actuator.Degrees(160*rng.Float64()-80, 100*rng.Float64()-50))}
		g := camera.Gaze{X: 640 * rng.Float64(), Y: 480 * rng.Float64(), Scale: 1}
		place := v.World(g)
		if back := v.Picture(place); distance(g, back) > 1e-6 {
			t.Fatalf("%v came back as %v", g, back)
		}
		v.Pose = must(v.Direction(place))
		if got := v.Picture(place); math.Hypot(got.X-320, got.Y-240) > 1e-3 {
			t.Fatalf("after the move %v is at %v", g, got)
		}
	}
}
