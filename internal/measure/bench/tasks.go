package bench

import (
	"context"
	"errors"
	"image"
	"io"
	"slices"

	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/fovea"
	"example.org/saccade/internal/native/ort"
	"example.org/saccade/internal/process/parallel"
	"example.org/saccade/internal/sim/display"
	"example.org/saccade/internal/sim/mnist"
	"example.org/saccade/internal/train/onnx"
	"example.org/saccade/models"
	"example.org/saccade/models/onnxrt"
	"example.org/saccade/retina"
)

const (
	denseFixation = "the dense baseline"
	displays      = 180
)

var middle = camera.Gaze{X: display.Size / 2, Y: display.Size / 2, Scale: 1}

// suite collects tasks, and what must be closed after them.
type suite struct {
	frames  []camera.Frame
	tasks   []task
	closers []io.Closer
}

func (s *suite) Close() (err error) {
	for _, c := range s.closers {
		err = errors.Join(err, c.Close())
	}
	return err
}

// Run times each pack, on displays of contrast 0.7 at the paper's nine
// eccentricities. The dense baseline is built from the paper's pack. The fixations
// of a taught pack are held against those of the digits pack.
func Run(ctx context.Context, paper, digitsPack *models.Pack, packs []*models.Pack, rounds int) (_ []Timing, err error) {
	digits, err := mnist.Test()
	if err != nil {
		return nil, err
	}
	var s suite
	defer func() { err = errors.Join(err, s.Close()) }()
	generator := display.NewGenerator(digits, display.PaperClutter)
	for i := range displays {
		trial := generator.Trial(1, i, display.Condition{Contrast: 0.7, Eccentricity: 4 + 4.5*float64(i%9)})
		s.frames = append(s.frames, camera.FromGray(trial.Picture))
	}
	if err := s.addDenseFixation(ctx, paper); err != nil {
		return nil, err
	}
	for _, pack := range packs {
		if err := errors.Join(s.addFixations(pack, digitsPack), s.addStages(pack), s.addSearch(pack)); err != nil {
			return nil, err
		}
	}
	return measure(ctx, s.tasks, rounds, displays)
}

// sight is something to fixate.
type sight struct {
	name     string
	frames   []camera.Frame
	gaze     camera.Gaze
	baseline string
}

// addFixations times a pack on the displays. One for real scenes is also timed on
// both kinds of colour frame, and each time beside the yardstick.
func (s *suite) addFixations(pack, yardstick *models.Pack) (err error) {
	sights, m := []sight{{"fixation", s.frames, middle, denseFixation}}, pack.Manifest()
	if m.Decision.AnySize() {
		bgr, gaze := s.cameraFrames(), camera.Gaze{X: 320, Y: 240, Scale: 3}
		sights = append(sights, sight{"fixation, 640x480 BGR", bgr, gaze, ""}, sight{"fixation, 640x480 YUV420", asYUV420(bgr), gaze, ""})
	}
	for _, at := range sights {
		baseline := at.baseline
		if other := yardstick.Manifest(); m.Decision.AnySize() && m.What != other.What {
			if name := other.Name + ": " + at.name; !slices.ContainsFunc(s.tasks, func(t task) bool { return t.name == name }) {
				err = errors.Join(err, s.addFixation(yardstick, at, baseline))
			}
			baseline = other.Name + ": " + at.name
		}
		err = errors.Join(err, s.addFixation(pack, at, baseline))
	}
	return err
}

// addFixation times both pathways and the decision, none of them skipped.
func (s *suite) addFixation(pack *models.Pack, at sight, baseline string) error {
	eye, err := pack.Open(onnxrt.Open)
	if err != nil {
		return err
	}
	s.closers = append(s.closers, eye)
	m := eye.Manifest()
	search, err := controller.NewSearch(m, controller.DefaultOpts(m))
	s.tasks = append(s.tasks, task{name: m.Name + ": " + at.name, baseline: baseline, run: func(i int) error {
		frame := &at.frames[i%len(at.frames)]
		glimpse, err := eye.Fixate(frame, at.gaze)
		if err == nil {
			err = eye.Survey(frame)
		}
		if err == nil {
			search.Begin(controller.View{Size: display.Bounds.Size()}, nil)
			search.Step(glimpse, controller.View{})
		}
		return err
	}})
	return err
}

func (s *suite) addStages(pack *models.Pack) error {
	m := pack.Manifest()
	what, where, err := s.openNetworks(pack)
	if err != nil {
		return err
	}
	encoder := pack.Retina().NewEncoder()
	s.tasks = append(s.tasks,
		task{name: m.Name + ":   retina", run: func(i int) error { encoder.Encode(where.Input, &s.frames[i], middle); return nil }},
		task{name: m.Name + ":   Where", run: func(int) error { return where.Run() }},
		task{name: m.Name + ":   What", run: func(int) error { return what.Run() }})
	return nil
}

func (s *suite) openNetworks(pack *models.Pack) (what, where *models.Network, err error) {
	m := pack.Manifest()
	whatFile, whereFile := pack.Networks()
	if what, err = m.What.Open(onnxrt.Open, whatFile, m.Fovea, m.WhatLen()); err != nil {
		return nil, nil, err
	}
	s.closers = append(s.closers, what)
	if where, err = m.Where.Open(onnxrt.Open, whereFile, m.Retina, m.WhereLen()); err != nil {
		return nil, nil, err
	}
	s.closers = append(s.closers, where)
	return what, where, nil
}

// addSearch times whole searches, on the displays and on camera-sized copies.
func (s *suite) addSearch(pack *models.Pack) error {
	dense, err := s.addDenseWhat(pack)
	if err != nil {
		return err
	}
	seeker, err := controller.OpenSeeker(pack, onnxrt.Open, controller.DefaultOpts(new(pack.Manifest())))
	if err != nil {
		return err
	}
	s.closers = append(s.closers, seeker.Eye())
	search := func(frames []camera.Frame) func(int) error {
		return func(i int) error {
			_, err := seeker.Picture(&frames[i%len(frames)])
			return err
		}
	}
	name := pack.Manifest().Name
	s.tasks = append(s.tasks,
		task{name: name + ": search", baseline: dense, run: search(s.frames), whole: true},
		task{name: name + ": search, 640x480 BGR", run: search(s.cameraFrames())})
	return nil
}

// cameraFrames returns some of the displays as a colour camera might see them.
func (s *suite) cameraFrames() []camera.Frame {
	const width, height = 640, 480
	displays := s.frames[:min(18, len(s.frames))]
	frames, window := slices.Clone(displays), camera.NewWindow(width, false)
	for i := range frames {
		window.Read(&displays[i], camera.Gaze{X: middle.X, Y: middle.Y, Scale: display.Size / float64(height)})
		frames[i] = inColour(&image.Gray{Pix: window.Planes[0][(width-height)/2*width:][:width*height], Stride: width, Rect: image.Rect(0, 0, width, height)})
	}
	return frames
}

// asYUV420 returns BGR frames that have no colour as a Raspberry Pi's camera would deliver them.
func asYUV420(bgr []camera.Frame) (frames []camera.Frame) {
	for _, f := range bgr {
		luma := make([]byte, f.Width*f.Height)
		for i := range luma {
			luma[i] = f.Planes[0].Pix[3*i]
		}
		chroma := func() camera.Plane {
			return camera.Plane{Pix: slices.Repeat([]byte{128}, len(luma)/4), Stride: f.Width / 2}
		}
		f.Format, f.Planes = camera.YUV420, [3]camera.Plane{{Pix: luma, Stride: f.Width}, chroma(), chroma()}
		frames = append(frames, f)
	}
	return frames
}

// addDenseFixation times the paper's method done well: its whole retina as one
// float32 matrix in ONNX Runtime, whitening folded in, and both of its networks.
func (s *suite) addDenseFixation(ctx context.Context, paper *models.Pack) error {
	m := paper.Manifest()
	what, where, err := s.openNetworks(paper)
	if err != nil {
		return err
	}
	pixels, values := m.Retina.Size*m.Retina.Size, m.Retina.Len()
	matrix := make([]float32, values*pixels)
	err = parallel.Each(ctx, m.Retina.Rings, func(_, ring int) error {
		formula := retina.NewFormula(m.Retina)
		for cell := ring * m.Retina.Azimuths; cell < (ring+1)*m.Retina.Azimuths; cell++ {
			filters := formula.Filters(cell)
			for i, filter := range filters {
				for j, w := range formula.Whiten(filter) {
					matrix[(cell*len(filters)+i)*pixels+j] = float32(w)
				}
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	// A matrix that arrives as an input is read in place, row after row. That is
	// the runtime's fastest way through it.
	var g onnx.Graph
	product := g.OpWith("Gemm", []onnx.Attr{onnx.Int("transB", 1)}, g.Input("picture", 1, pixels), g.Input("matrix", values, pixels))
	g.Output("values", product, 1, values)
	picture := make([]float32, pixels)
	dense, err := ort.Open(g.Model(),
		[]ort.Tensor{{Name: "picture", Shape: []int{1, pixels}, Data: picture}, {Name: "matrix", Shape: []int{values, pixels}, Data: matrix}},
		[]ort.Tensor{{Name: "values", Shape: []int{1, values}, Data: where.Input}})
	if err != nil {
		return err
	}
	s.closers = append(s.closers, dense)
	whole, errWhole := fovea.New(fovea.Opts{Size: m.Retina.Size, Deviation: 1})
	centre, errCentre := fovea.New(m.Fovea)
	s.tasks = append(s.tasks, task{name: denseFixation, run: func(i int) error {
		whole.Read(picture, &s.frames[i], middle)
		centre.Read(what.Input, &s.frames[i], middle)
		return errors.Join(dense.Run(), where.Run(), what.Run())
	}})
	return errors.Join(errWhole, errCentre)
}

// addDenseWhat times a pack's What slid over the whole display at its own stride,
// which shares all work between neighbouring places. It returns the task's name,
// or none for a What that takes only its fovea.
func (s *suite) addDenseWhat(pack *models.Pack) (string, error) {
	m := pack.Manifest()
	opts := m.Fovea
	opts.Size = display.Size
	whole, err := fovea.New(opts)
	if err != nil {
		return "", err
	}
	file, _ := pack.Networks()
	for stride := 1; stride <= 16; stride *= 2 {
		places := (display.Size-m.Fovea.Size)/stride + 1
		if what, err := m.What.Open(onnxrt.Open, file, opts, places*places*m.WhatLen()); err == nil {
			name := m.Name + ": What, densely"
			s.closers = append(s.closers, what)
			s.tasks = append(s.tasks, task{name: name, run: func(i int) error {
				whole.Read(what.Input, &s.frames[i], middle)
				return what.Session.Run()
			}})
			return name, nil
		}
	}
	return "", nil
}
