package simrig

import (
	"context"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"strconv"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/internal/native/opencv"
	"example.org/saccade/internal/sim"
	"example.org/saccade/internal/sim/mnist"
	"example.org/saccade/internal/sim/score"
	"example.org/saccade/internal/train/labelled"
	"example.org/saccade/internal/train/scene"
)

// Series is a run of trials in one loop. Each has an exhibit of its own, and starts from home.
type Series struct {
	*Stand
	Exhibit func(trial int, now time.Duration) Exhibit
	Trials  int
	// Follow is how long a trial goes on after a find, at least until the head has arrived.
	Follow time.Duration
	// First is given each trial's first result with the truth in its world, if that
	// is known, and Later, if not nil, any others.
	First func(r controller.Result, truth []score.Target, known bool) error
	Later func(controller.Result) error
	// Misses has the degrees by which the head missed each target that it found, at the trial's end.
	Misses []float64

	source camera.Source
	trial  int
	shown  Exhibit
	ends   time.Duration // 0 until the first result
	aimsAt int           // the mark that was found, or -1
}

// Begin shows the first exhibit, and returns the loop. Whoever runs that gives each result to Score.
func (s *Series) Begin() *controller.Loop {
	s.source, s.Loop.Source = s.Loop.Source, s
	s.show()
	return &s.Loop
}

func (s *Series) show() {
	s.shown, s.ends, s.aimsAt = s.Exhibit(s.trial, s.Elapsed()), 0, -1
	if s.Show(); s.shown.Picture != nil {
		s.Show(s.shown.Target)
	}
}

func (s *Series) direction(mark int, at time.Duration) sim.Direction {
	middle, _ := s.shown.Path(at)
	return s.shown.Locate(middle, s.shown.Marks[mark].At.X, s.shown.Marks[mark].At.Y)
}

// Score passes a result on to First or Later.
func (s *Series) Score(r controller.Result) error {
	const arrives = 400 * time.Millisecond
	if s.ends != 0 && s.Later != nil {
		return s.Later(r)
	} else if s.ends != 0 {
		return nil
	}
	// The truth goes through the picture, since the controller's world begins at its own home.
	exposed, spec := s.Exposed(r.Frame), s.Setup.Spec
	lens := controller.View{Size: r.View.Size, Focal: controller.Focal(spec.Width, spec.FieldOfView), Roll: spec.Roll, Pose: PoseOf(s.Pose(exposed))}
	var truth []score.Target
	var marks []int
	for i, mark := range s.shown.Marks {
		if find := s.Loop.Seeker.Opts().Find; find == "" || find == mark.Label {
			d, scale := s.direction(i, exposed), mark.At.Scale*s.shown.Height/float64(s.shown.Picture.Rect.Dy())
			mark.At = r.View.World(lens.Picture(camera.Gaze{X: d.Pan, Y: -d.Tilt, Scale: scale}))
			truth, marks = append(truth, mark), append(marks, i)
		}
	}
	if s.ends = s.Elapsed(); r.Answers[0].Found {
		s.ends += max(s.Follow, arrives+s.Setup.Head.Latency+3*s.Setup.Head.Settle)
		if nearest, _ := score.Nearest(truth, r.Answers[0]); nearest >= 0 {
			s.aimsAt = marks[nearest]
		}
	}
	return s.First(r, truth, !s.shown.Unknown)
}

// Next implements camera.Source.
func (s *Series) Next(ctx context.Context) (camera.Frame, error) {
	if now := s.Elapsed(); s.ends != 0 && now >= s.ends {
		if s.aimsAt >= 0 {
			s.Misses = append(s.Misses, s.Pose(now).Angle(s.direction(s.aimsAt, now)))
		}
		if s.trial++; s.trial == s.Trials {
			return camera.Frame{}, io.EOF
		}
		s.Loop.Forget()
		s.show()
	}
	return s.source.Next(ctx)
}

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
