package simrig

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/internal/native/opencv"
	"example.org/saccade/internal/sim"
	"example.org/saccade/internal/sim/mnist"
	"example.org/saccade/internal/sim/score"
	"example.org/saccade/internal/train/labelled"
	"example.org/saccade/internal/train/scene"
)

// Exhibit is something to show a rig. The zero value is nothing.
type Exhibit struct {
	sim.Target
	// Marks are its targets, in its picture's pixels. At scale 1 one is 20 of them long.
	Marks   []score.Target
	Unknown bool // nobody knows what it holds
}

// NewCard returns a card with one of some digits, 2.5 to 8 degrees high. It has no path yet.
func NewCard(rng *rand.Rand, digits []mnist.Digit) Exhibit {
	const pixels = 80
	digit, degrees := digits[rng.IntN(len(digits))], 2.5*math.Pow(8/2.5, rng.Float64())
	picture := opencv.Blur(scene.LoneCard(rng, digit, pixels), 1, 1)
	width, height := float64(picture.Rect.Dx()), float64(picture.Rect.Dy())
	return Exhibit{
		Picture: picture, Height: degrees * height / pixels,
		Marks: []score.Target{{Label: strconv.Itoa(digit.Label), At: camera.Gaze{X: width / 2, Y: height / 2, Scale: pixels / 20}}},
	}
}

// ReadCutout returns a picture of a taught target, which has no height or path yet.
func ReadCutout(file labelled.File) (Exhibit, error) {
	const pixels = 256
	picture, err := file.Read(pixels)
	if err != nil {
		return Exhibit{}, err
	}
	target, box := sim.NewTarget(picture), picture.Rect
	if target.Alpha != nil {
		box = labelled.Extent(target.Alpha, 33)
	}
	if box.Empty() {
		return Exhibit{}, fmt.Errorf("%s is all transparent", file.Path)
	}
	at := camera.Gaze{X: float64(box.Min.X+box.Max.X) / 2, Y: float64(box.Min.Y+box.Max.Y) / 2, Scale: float64(max(box.Dx(), box.Dy())) / 20}
	return Exhibit{Target: target, Marks: []score.Target{{Label: file.Label, At: at}}}, nil
}

// Sized returns a cut-out with a longer side of 5 to 12 degrees, not counting any transparent margin.
func (e Exhibit) Sized(rng *rand.Rand) Exhibit {
	degrees := 5 * math.Pow(12.0/5, rng.Float64())
	e.Height = math.Atan(math.Tan(degrees*math.Pi/360)*float64(e.Picture.Rect.Dy())/(20*e.Marks[0].At.Scale)) * 360 / math.Pi
	return e
}

// Hang returns a picture whose shorter side fills the camera's. It has no path yet.
func (s Setup) Hang(picture sim.Target, marks []score.Target) Exhibit {
	size := picture.Picture.Rect.Size()
	share := float64(min(s.Spec.Width, s.Spec.Height)) / float64(s.Spec.Width) * float64(size.Y) / float64(min(size.X, size.Y))
	picture.Height = math.Atan(share*math.Tan(s.Spec.FieldOfView*math.Pi/360)) * 360 / math.Pi
	return Exhibit{Target: picture, Marks: marks}
}

// Moving returns the path of a target that waits in one place until some time,
// and then is "still", or begins to "swing" or "wander".
func Moving(motion string, first sim.Direction, start time.Duration, seed uint64) sim.Path {
	switch motion {
	case "swing":
		return sim.Swing(first, start)
	case "wander":
		return sim.Wander(first, start, seed)
	}
	return sim.Still(first)
}
