package world

import (
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"example.org/saccade/actuator"
	"example.org/saccade/camera"
	"example.org/saccade/internal/process/must"
)

func TestAPlaceOutlastsAZoom(t *testing.T) {
	wide, near := View{Size: image.Pt(640, 480), Focal: 500}, View{Size: image.Pt(640, 480), Focal: 1500}
	got := near.Picture(wide.World(camera.Gaze{X: 340, Y: 210, Scale: 2}))
	if math.Hypot(got.X-380, got.Y-150) > 1e-9 || math.Abs(got.Scale-6) > 1e-9 {
		t.Errorf("at three times the focal length it is %v", got)
	}
}

func TestTheTopRightOfThePictureIsRightAndUp(t *testing.T) {
	v := View{Size: image.Pt(640, 480), Focal: Focal(640, 60), Pose: must.Get(actuator.Degrees(10, 0))}
	pan, tilt := must.Get(v.Direction(v.World(camera.Gaze{X: 640, Y: 0}))).Degrees()
	if math.Abs(pan-40) > 0.01 || math.Abs(tilt-20.56) > 0.01 {
		t.Errorf("pan %.2f, tilt %.2f", pan, tilt)
	}
}

func TestFacingAPlaceCentresIt(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		v := View{Size: image.Pt(640, 480), Focal: 500, Pose: must.Get(actuator.Degrees(160*rng.Float64()-80, 100*rng.Float64()-50))}
		g := camera.Gaze{X: 640 * rng.Float64(), Y: 480 * rng.Float64(), Scale: 1}
		place := v.World(g)
		if back := v.Picture(place); g.To(back).Length() > 1e-6 {
			t.Fatalf("%v came back as %v", g, back)
		}
		v.Pose = must.Get(v.Direction(place))
		if got := v.Picture(place); math.Hypot(got.X-320, got.Y-240) > 1e-3 {
			t.Fatalf("after the move %v is at %v", g, got)
		}
	}
}

func TestAnyLensKeepsPlacesAndTheAnglesBetweenThem(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	either := func(most float64) float64 { return most * (2*rng.Float64() - 1) }
	for range 2000 {
		size := image.Pt(64+rng.IntN(4000), 64+rng.IntN(4000))
		v := View{Size: size, Focal: Focal(size.X, 85+either(84)), Roll: either(45), Pose: must.Get(actuator.Degrees(either(180), either(90)))}
		x, y := either(float64(size.X)/2), either(float64(size.Y)/2)
		g := camera.Gaze{X: float64(size.X)/2 + x, Y: float64(size.Y)/2 + y, Scale: 1}
		place := v.World(g)
		if back := v.Picture(place); g.To(back).Length() > 1e-6 {
			t.Fatalf("%+v: %v came back as %v", v, g, back)
		}
		// By the law of cosines, it is as far from the head's own direction as its ray is from the axis.
		pan, tilt := v.radians()
		up := -place.Y * degree
		got := math.Sin(tilt)*math.Sin(up) + math.Cos(tilt)*math.Cos(up)*math.Cos(place.X*degree-pan)
		if want := v.Focal / math.Sqrt(v.Focal*v.Focal+x*x+y*y); math.Abs(got-want) > 1e-9 {
			t.Fatalf("%+v: the cosine to %v is %v, want %v", v, g, got, want)
		}
	}
}
