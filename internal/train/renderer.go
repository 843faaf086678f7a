package train

import (
	"image"
	"math"
	"math/rand/v2"

	"example.org/saccade/camera"
	"example.org/saccade/fovea"
	"example.org/saccade/internal/sim/display"
	"example.org/saccade/retina"
)

// renderer paints training displays and reads them as a search would. It belongs
// to one goroutine.
type renderer struct {
	run     *run
	scene   display.Scene
	painter display.Painter
	picture *image.Gray
	frame   camera.Frame
	fovea   *fovea.Fovea
	retina  *retina.Encoder
	motor   []camera.Offset // each cell's saccade
}

func (r *run) newRenderer() (*renderer, error) {
	f, err := fovea.New(r.manifest.Fovea)
	s := &renderer{run: r, picture: image.NewGray(display.Bounds), fovea: f, retina: r.retina.NewEncoder()}
	s.frame = camera.FromGray(s.picture)
	for cell := range r.manifest.Motor.Cells() {
		s.motor = append(s.motor, r.manifest.Motor.Offset(cell))
	}
	return s, err
}

// arrange sets up a fresh display with the given digits.
func (s *renderer) arrange(rng *rand.Rand, targets []display.Target) {
	r := s.run
	s.scene = display.Scene{Background: r.backgrounds[rng.IntN(len(r.backgrounds))].Shuffled(rng), Targets: targets}
	if rng.Float64() >= r.Experiment.Train.LensShare {
		return
	}
	lens := &s.scene.Lens
	lens.Grain = r.grain[rng.IntN(len(r.grain)-display.Size*display.Size):]
	if rng.Float64() < 0.15 { // as from resampling or compression
		lens.Blur, lens.Noise = 0.2+0.5*rng.Float64(), 0.015*rng.Float64()
	} else { // as from a camera
		lens.Blur, lens.Noise = 0.5+0.3*(rng.Float64()+rng.Float64()), 0.018*(rng.Float64()+rng.Float64())
	}
}

func (s *renderer) readFovea(values []float32, at image.Point) {
	s.painter.Paint(s.picture, image.Rectangle{at, at}.Inset(-s.run.manifest.Fovea.Size/2), &s.scene)
	s.fovea.Read(values, &s.frame, gazeAt(at))
}

func (s *renderer) readRetina(values []float32, at image.Point) {
	s.painter.Paint(s.picture, display.Bounds, &s.scene)
	s.retina.Encode(values, &s.frame, gazeAt(at))
}

var centre = image.Pt(display.Size/2, display.Size/2)

func gazeAt(p image.Point) camera.Gaze {
	return camera.Gaze{X: float64(p.X), Y: float64(p.Y), Scale: 1}
}

// nearest returns the whole pixels nearest to an offset.
func nearest(o camera.Offset) image.Point {
	return image.Pt(int(math.Round(o.X)), int(math.Round(o.Y)))
}

// aside returns a step of the given length in a random direction.
func aside(rng *rand.Rand, length float64) image.Point {
	return nearest(retina.Polar(length, 2*math.Pi*rng.Float64()))
}

func fill(values []float32, v float32) {
	for i := range values {
		values[i] = v
	}
}
