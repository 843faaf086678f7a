package bench

import (
	"context"
	"errors"

	"example.org/saccade/fovea"
	"example.org/saccade/internal/native/ort"
	"example.org/saccade/internal/process/parallel"
	"example.org/saccade/internal/sim/display"
	"example.org/saccade/internal/train/onnx"
	"example.org/saccade/models"
	"example.org/saccade/models/onnxrt"
	"example.org/saccade/retina"
)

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
