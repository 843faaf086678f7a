// Package ort runs ONNX models in ONNX Runtime. It is the only package that
// imports the binding.
package ort

import (
	"errors"
	"strings"

	binding "github.com/yalue/onnxruntime_go"
)

// Tensor ties a model's input or output to memory that the caller owns.
type Tensor struct {
	Name  string
	Shape []int
	Data  []float32
}

// Session is a loaded model that computes on one thread. It belongs to one
// goroutine at a time.
type Session struct {
	session *binding.AdvancedSession
	values  []binding.Value
}

// Open loads a model and binds its tensors for every later Run.
func Open(model []byte, inputs, outputs []Tensor) (_ *Session, err error) {
	if err := Load(); err != nil {
		return nil, err
	}
	s := &Session{}
	defer func() {
		if err != nil {
			err = errors.Join(oneLine(err), s.Close())
		}
	}()
	var names []string
	for _, t := range append(inputs[:len(inputs):len(inputs)], outputs...) {
		shape := make(binding.Shape, len(t.Shape))
		for i, size := range t.Shape {
			shape[i] = int64(size)
		}
		value, err := binding.NewTensor(shape, t.Data)
		if err != nil {
			return nil, err
		}
		names, s.values = append(names, t.Name), append(s.values, value)
	}
	options, err := binding.NewSessionOptions()
	if err != nil {
		return nil, err
	}
	defer func() { _ = options.Destroy() }() // fails only when repeated
	// Callers spread work over cores themselves, which wastes nothing on spinning.
	if err := errors.Join(options.SetIntraOpNumThreads(1), options.SetInterOpNumThreads(1),
		options.SetLogSeverityLevel(binding.LoggingLevelFatal),
		// For one sample at a time, packed copies of the weights only cost memory.
		options.AddSessionConfigEntry("session.disable_prepacking", "1"),
		options.AddSessionConfigEntry("session.use_device_allocator_for_initializers", "1")); err != nil {
		return nil, err
	}
	n := len(inputs)
	s.session, err = binding.NewAdvancedSessionWithONNXData(model, names[:n], names[n:], s.values[:n], s.values[n:], options)
	if err != nil {
		return nil, err
	}
	return s, nil
}

// Run computes the outputs from the inputs, without allocating.
func (s *Session) Run() error {
	if err := s.session.Run(); err != nil {
		return oneLine(err)
	}
	return nil
}

// Close frees the model. It is safe to repeat.
func (s *Session) Close() error {
	var err error
	if s.session != nil {
		err = s.session.Destroy()
	}
	for _, v := range s.values {
		err = errors.Join(err, v.Destroy())
	}
	*s = Session{}
	return err
}

// oneLine folds the runtime's messages, which run over several lines.
func oneLine(err error) error { return errors.New(strings.Join(strings.Fields(err.Error()), " ")) }
