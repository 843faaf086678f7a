package simrig

import (
	"context"
	"io"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/internal/sim"
	"example.org/saccade/internal/sim/score"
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
