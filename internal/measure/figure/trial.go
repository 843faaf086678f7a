package figure

import (
	"fmt"
	"image"
	"image/color"
	"io"
	"math"
	"slices"

	xdraw "golang.org/x/image/draw"
	"gonum.org/v1/plot/palette/moreland"
	"gonum.org/v1/plot/plotter"

	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/internal/sim/display"
	"example.org/saccade/internal/sim/score"
	"example.org/saccade/models"
)

const side = display.Size

// Trial searches a display and draws it as the paper's figure 2 A-C does.
func Trial(w io.Writer, eye *models.Eye, opts controller.Opts, trial display.Trial) error {
	seeker, err := controller.NewSeeker(eye, opts)
	if err != nil {
		return err
	}
	frame := camera.FromGray(trial.Picture)
	result, err := seeker.Picture(&frame)
	if err != nil {
		return err
	}
	var gazes []camera.Gaze
	for _, f := range seeker.Fixations() {
		gazes = append(gazes, f.Gaze)
	}
	answer, truth := result.Answers[0], score.Truth(trial.Targets, opts.Find)
	verdict := "nothing found"
	if answer.Found {
		verdict = fmt.Sprintf("%s (%.1f%%)", answer.Guess, 100*answer.Confidence)
	}
	fovea := picture("Final fovea: "+verdict, eye.Fovea())

	first, err := eye.Fixate(&frame, gazes[0])
	if err == nil {
		err = eye.Survey(&frame)
	}
	if err != nil {
		return err
	}
	kept := picture("What the retina keeps", eye.Pack().Retina().Reconstruct(eye.RetinaValues()))
	m := eye.Manifest()
	predicted, err := accuracyMap("Predicted accuracy", m, func(o camera.Offset) (float64, error) { return predict(m, first, o), nil })
	if err != nil {
		return err
	}
	// Eq. 3: the probability that What gives to the right label after each saccade.
	actual, err := accuracyMap("True accuracy", m, func(o camera.Offset) (float64, error) {
		g, err := eye.Fixate(&frame, gazes[0].Shifted(o).Rounded())
		if err != nil {
			return 0, err
		}
		nearest, _ := score.Nearest(truth, controller.Answer{Gaze: g.Gaze})
		if nearest < 0 || !slices.Contains(m.Labels, truth[nearest].Label) {
			return chance(m), nil
		}
		presence := 1 / (1 + math.Exp(-g.Presence))
		return presence*g.Labels[slices.Index(m.Labels, truth[nearest].Label)] + (1-presence)*chance(m), nil
	})
	if err != nil {
		return err
	}
	return render(w, 170, 187.5, []*panel{gazePath(trial.Picture, gazes, m.Fovea.Size), kept, predicted, actual, fovea})
}

func chance(m *models.Manifest) float64 { return 1 / float64(len(m.Labels)) }

// predict returns the accuracy that Where expects of a saccade.
func predict(m *models.Manifest, g *models.Glimpse, saccade camera.Offset) float64 {
	if m.Where.Meaning == models.Accuracy {
		cell, _ := m.Motor.Cell(saccade)
		return g.Map[cell]
	}
	covered, total := 0.0, 1.0
	for _, p := range g.Peaks {
		covered, total = covered+p.Odds*m.What.Covers(math.Hypot(p.Offset.X-saccade.X, p.Offset.Y-saccade.Y)), total+p.Odds
	}
	return chance(m) + covered/total*(m.Decision.Evidence.Accuracy-chance(m))
}

// accuracyMap paints, from dark blue at 0 to yellow at 1, the accuracy of each
// saccade that the pack can make: to a cell, or to any pixel if it aims between them.
func accuracyMap(title string, m *models.Manifest, accuracy func(camera.Offset) (float64, error)) (*panel, error) {
	colours, err := moreland.NewLuminance([]color.Color{
		color.RGBA{30, 20, 90, 255}, color.RGBA{33, 145, 140, 255}, color.RGBA{253, 231, 37, 255},
	})
	if err != nil {
		return nil, err
	}
	colours.SetMax(1)
	const zoom = 4
	img, known := image.NewRGBA(image.Rect(0, 0, zoom*side, zoom*side)), map[camera.Offset]color.Color{}
	for i := range zoom * side * zoom * side {
		x, y := i%(zoom*side), i/(zoom*side)
		o := camera.Offset{X: (float64(x)+0.5)/zoom - side/2, Y: (float64(y)+0.5)/zoom - side/2}
		cell, ok := m.Motor.Cell(o)
		if !ok || o.Length() > side/2 {
			continue
		}
		if o = (camera.Offset{X: math.Round(o.X), Y: math.Round(o.Y)}); m.Where.Meaning == models.Accuracy {
			o = m.Motor.Offset(cell)
		}
		if known[o] == nil {
			v, err := accuracy(o)
			if err != nil {
				return nil, err
			}
			if known[o], err = colours.At(min(max(v, 0), 1)); err != nil {
				return nil, err
			}
		}
		img.Set(x, y, known[o])
	}
	return picture(title, img), nil
}

// picture returns a panel whose coordinates are the display's pixels, y up.
func picture(title string, img image.Image) *panel {
	sharp := image.NewRGBA(image.Rect(0, 0, 4*side, 4*side))
	xdraw.NearestNeighbor.Scale(sharp, sharp.Rect, img, img.Bounds(), xdraw.Src, nil)
	p := newPanel(title, "", "")
	p.HideAxes()
	p.X.Padding, p.Y.Padding = 0, 0
	p.Add(plotter.NewImage(sharp, 0, 0, side, side))
	return p
}

func gazePath(img image.Image, gazes []camera.Gaze, fovea int) *panel {
	p := picture("Display and gaze path", img)
	var path plotter.XYs
	for _, g := range gazes {
		path = append(path, plotter.XY{X: g.X, Y: side - g.Y})
	}
	p.line("", path, orange)
	p.dots("", path[:len(path)-1], orange, 2.5)
	var box plotter.XYs
	for _, corner := range [][2]float64{{-1, -1}, {1, -1}, {1, 1}, {-1, 1}, {-1, -1}} {
		last := path[len(path)-1]
		box = append(box, plotter.XY{X: min(max(last.X+corner[0]*float64(fovea)/2, 0), side), Y: min(max(last.Y+corner[1]*float64(fovea)/2, 0), side)})
	}
	p.line("", box, red)
	return p
}
