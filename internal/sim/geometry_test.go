package sim

import (
	"bytes"
	"image"
	"math"
	"testing"
	"time"
)

// The expected values are worked out by hand, for a camera of 640x480 that sees 90°. Its
// focal length is 320 px, so these angles are 160 px and 80 px from the middle.
var half, quarter = math.Atan(0.5) * 180 / math.Pi, math.Atan(0.25) * 180 / math.Pi

func near(d, e Direction) bool { return math.Hypot(d.Pan-e.Pan, d.Tilt-e.Tilt) < 1e-6 }

func TestWhereADirectionLandsInThePicture(t *testing.T) {
	right, up, cos30 := Direction{half, 0}, Direction{0, quarter}, math.Sqrt(3)/2
	for name, c := range map[string]struct {
		mount      Spec
		head, seen Direction
		x, y       float64
	}{
		"right":  {seen: right, x: 480, y: 240},
		"up":     {seen: up, x: 320, y: 160},
		"panned": {head: Direction{-100, 0}, seen: Direction{half - 100, 0}, x: 480, y: 240},
		"tilted": {head: Direction{70, 20}, seen: Direction{70, 20 + quarter}, x: 320, y: 160},
		// (1, 0, 1) is 1 to the right of this camera, and √½ both ahead of it and below it.
		"tilted, and aside":     {head: Direction{0, 45}, seen: Direction{45, 0}, x: 320 + 320*math.Sqrt2, y: 560},
		"mirrored":              {mount: Spec{Mirror: true}, seen: right, x: 160, y: 240},
		"upside down":           {mount: Spec{Rotation: 180}, seen: up, x: 320, y: 320},
		"on its side":           {mount: Spec{Rotation: 90}, seen: right, x: 320, y: 80}, // turning clockwise takes the top to the right
		"on its side, mirrored": {mount: Spec{Rotation: 90, Mirror: true}, seen: right, x: 320, y: 400},
		"rolled":                {mount: Spec{Roll: 30}, seen: right, x: 320 + 160*cos30, y: 160},
		"rolled, mirrored":      {mount: Spec{Roll: 30, Mirror: true}, seen: right, x: 320 - 160*cos30, y: 160},
	} {
		c.mount.Width, c.mount.Height, c.mount.FieldOfView = 640, 480, 90
		l := newLenses(c.mount, Void(), nil)[0]
		view := l.mounted(c.head)
		if x, y, inFront := l.pixel(view, facing(c.seen).ahead); !inFront || !(math.Hypot(x-c.x, y-c.y) < 1e-6) {
			t.Errorf("%s: at (%g, %g), want (%g, %g)", name, x, y, c.x, c.y)
		}
		if got := l.rayAt(view, c.x, c.y).direction(); !near(got, c.seen) {
			t.Errorf("%s: the pixel looks at %v, want %v", name, got, c.seen)
		}
		if _, _, inFront := l.pixel(view, facing(Direction{c.seen.Pan + 180, -c.seen.Tilt}).ahead); inFront {
			t.Errorf("%s: the opposite direction is in front too", name)
		}
	}
}

func TestATargetIsPaintedInItsPlaceAndAtItsSize(t *testing.T) {
	l := newLenses(Spec{Width: 640, Height: 480, FieldOfView: 90}, Void(), nil)[0]
	l.clean = make([]byte, 640*480)
	white := &image.Gray{Pix: bytes.Repeat([]byte{255}, 200*200), Stride: 200, Rect: image.Rect(0, 0, 200, 200)}
	l.paintTarget(Target{Picture: white, Height: 2 * quarter, Path: Still(Direction{10 + quarter, 0})},
		shutter{pose: func(time.Duration) Direction { return Direction{10, 0} }})
	// Its left edge is straight ahead, and its right at 320 + 320·tan(2·quarter), or 490.7. Half a pixel of each is not painted.
	row := l.clean[240*640:][:640]
	if left, right := bytes.IndexByte(row, 255), bytes.LastIndexByte(row, 255); left != 320 || right != 489 {
		t.Errorf("it spans the columns %d to %d", left, right)
	}
}

func TestLocateGivesTheDirectionsOfATargetsPoints(t *testing.T) {
	target := Target{Picture: image.NewGray(image.Rect(0, 0, 200, 100)), Height: 2 * quarter}
	for _, c := range []struct {
		middle Direction
		x, y   float64
		want   Direction
	}{
		{Direction{30, 20}, 100, 50, Direction{30, 20}},
		{Direction{30, 20}, 100, 0, Direction{30, 20 + quarter}},
		{Direction{30, 0}, 0, 50, Direction{30 - half, 0}},
		{Direction{}, 200, 100, Direction{half, -math.Atan(0.25/math.Sqrt(1.25)) * 180 / math.Pi}},
	} {
		if got := target.Locate(c.middle, c.x, c.y); !near(got, c.want) {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestAnglesAreAlongGreatCircles(t *testing.T) {
	for pair, want := range map[[2]Direction]float64{
		{{12, 34}, {12, 34}}: 0, {{170, 0}, {-170, 0}}: 20, {{5, -10}, {5, 30}}: 40,
		{{0, 0}, {45, 45}}: 60, {{0, 80}, {180, 80}}: 20, {{0, 0}, {90, 33}}: 90,
	} {
		if got := pair[0].Angle(pair[1]); !(math.Abs(got-want) < 1e-5) {
			t.Errorf("%v are %g° apart, want %g°", pair, got, want)
		}
	}
}
