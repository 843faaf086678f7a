package models_test

import (
	"errors"
	"image"
	"image/color"
	"math"
	"strings"
	"testing"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/internal/process/must"
	"example.org/saccade/internal/sim"
	"example.org/saccade/internal/sim/simrig"
	"example.org/saccade/models"
)

// redDisc is a What of one's own. It takes all red pixels in an area for one disc.
type redDisc struct{ window *camera.Window }

func (d redDisc) Detect(f *camera.Frame, area camera.Box) ([]models.Detection, error) {
	side := d.window.Size
	scale := area.Width / float64(side)
	d.window.Read(f, camera.Gaze{X: area.X, Y: area.Y, Scale: scale})
	var count, x, y float64
	for i, redness := range d.window.Planes[2] {
		if redness > 185 {
			count, x, y = count+1, x+float64(i%side)+0.5, y+float64(i/side)+0.5
		}
	}
	if count < 4 {
		return nil, nil
	}
	diameter, middle := 2*math.Sqrt(count/math.Pi)*scale, float64(side)/2
	box := camera.Box{X: area.X + (x/count-middle)*scale, Y: area.Y + (y/count-middle)*scale, Width: diameter, Height: diameter}
	return []models.Detection{{Box: box, Label: "disc", Score: 0.95}}, nil
}

func seekerOf(d models.Detector) *controller.Seeker {
	perception := models.FromDetector(d, "disc")
	return must.Get(controller.NewSeeker(perception, controller.DefaultOpts(perception)))
}

// The disc starts out of view, swings, and is gone after six seconds.
func TestTheHeadFollowsADiscWithAWhatOfOnesOwn(t *testing.T) {
	const degrees, gone = 6, 6 * time.Second
	picture := image.NewRGBA(image.Rect(0, 0, 100, 100))
	for i := range 100 * 100 {
		if math.Hypot(float64(i%100)-49.5, float64(i/100)-49.5) < 50 {
			picture.SetRGBA(i%100, i/100, color.RGBA{R: 255, A: 255})
		}
	}
	disc := sim.NewTarget(picture)
	disc.Height, disc.Path = degrees, sim.Swing(sim.Direction{Pan: 45, Tilt: 10}, 3*time.Second).Between(0, gone)
	for _, rate := range []float64{15, 30, 120} {
		spec := sim.DefaultSpec
		spec.Width, spec.Height, spec.FrameRate, spec.Exposure = 240, 180, rate, 4
		setup := simrig.Known(spec, sim.Room().InColour())
		setup.Rig.Explorer = controller.NewExplorer(setup.Head)
		stand, errOver := must.Get(setup.Build(new(sim.VirtualTime), 1)), errors.New("over")
		stand.Show(disc)
		stand.Loop.Seeker = seekerOf(redDisc{camera.NewWindow(64, true)})
		stand.Loop.Observers = []controller.Observer{func(s *controller.Step) error {
			now := stand.Elapsed()
			truth, _ := disc.Path(now)
			switch miss := stand.Pose(now).Angle(truth); {
			case now > gone && len(s.Tracks) == 0:
				return errOver
			case now > gone+300*time.Millisecond:
				return errors.New("it is never lost")
			case now < 2500*time.Millisecond || now > gone:
			case len(s.Tracks) != 1 || s.Tracks[0].ID != 1 || miss > 10 || now > 4*time.Second && miss > 3:
				t.Fatalf("%v frames a second, at %v: the head is %.1f° off, with the tracks %+v", rate, now, miss, s.Tracks)
			case math.Abs(s.Tracks[0].Box.Width/s.View.Pixels(degrees)-1) > 0.2:
				t.Fatalf("%v frames a second, at %v: the box is %+v", rate, now, s.Tracks[0].Box)
			}
			return nil
		}}
		if err := stand.Loop.Run(t.Context()); !errors.Is(err, errOver) {
			t.Errorf("%v frames a second: %v", rate, err)
		}
	}
}

type always models.Detection

func (a always) Detect(*camera.Frame, camera.Box) ([]models.Detection, error) {
	return []models.Detection{models.Detection(a)}, nil
}

func TestADetectorsBoxIsTheAnswersAndItsNonsenseIsNamed(t *testing.T) {
	frame, box := camera.FromImage(image.NewGray(image.Rect(0, 0, 320, 240))), camera.Box{X: 250, Y: 60, Width: 90, Height: 30}
	if a := must.Get(seekerOf(always{box, "disc", 0.9}).Picture(&frame)).Answers[0]; !a.Found || a.Box.Rect() != box.Rect() || math.Abs(a.Confidence-0.9) > 1e-6 {
		t.Errorf("%+v", a)
	}
	for _, astray := range []camera.Box{{X: 5000, Y: 60, Width: 30, Height: 30}, {X: 99, Y: 60, Width: 1e9, Height: 1e9}, {X: 99, Y: 60, Width: 1e-9, Height: 1e-9}} {
		if a := must.Get(seekerOf(always{astray, "disc", 0.9}).Picture(&frame)).Answers[0]; a.Found {
			t.Errorf("%+v is taken for a target", astray)
		}
	}
	for want, nonsense := range map[string]always{"label": {box, "cat", 1}, "score": {box, "disc", 90}, "box": {camera.Box{X: math.NaN(), Width: 9, Height: 9}, "disc", 1}} {
		if _, err := seekerOf(nonsense).Picture(&frame); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("a bad %s gives %v", want, err)
		}
	}
}
