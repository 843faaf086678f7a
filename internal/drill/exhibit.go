package drill

import (
	"image"
	"math"
	"math/rand/v2"
	"strconv"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/internal/mnist"
	"example.org/saccade/internal/opencv"
	"example.org/saccade/internal/scene"
	"example.org/saccade/internal/score"
	"example.org/saccade/internal/sim"
)

// Exhibit is something to show a rig. The zero value is nothing.
type Exhibit struct {
	sim.Target
	// Marks are its digits, in its picture's pixels. At scale 1 one is 20 of them high.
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
		Target: sim.Target{Picture: picture, Height: degrees * height / pixels},
		Marks:  []score.Target{{Label: strconv.Itoa(digit.Label), At: camera.Gaze{X: width / 2, Y: height / 2, Scale: pixels / 20}}},
	}
}

// Hang returns a picture whose shorter side fills the camera's. It has no path yet.
func (s Setup) Hang(picture *image.Gray, marks []score.Target) Exhibit {
	size := picture.Rect.Size()
	share := float64(min(s.Spec.Width, s.Spec.Height)) / float64(s.Spec.Width) * float64(size.Y) / float64(min(size.X, size.Y))
	return Exhibit{Target: sim.Target{Picture: picture, Height: math.Atan(share*math.Tan(s.Spec.FieldOfView*math.Pi/360)) * 360 / math.Pi}, Marks: marks}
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
