// Package ort runs ONNX models in ONNX Runtime. It is the only package that
// imports the binding.
package ort

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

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

// Port is one input or output of a model.
type Port struct {
	Name  string
	Shape []int // -1 where any size will do
	Float bool  // it is a tensor of float32
}

// Describe returns a model's inputs and outputs.
func Describe(model []byte) (inputs, outputs []Port, err error) {
	if err := Load(); err != nil {
		return nil, nil, err
	}
	ins, outs, err := binding.GetInputOutputInfoWithONNXData(model)
	if err != nil {
		return nil, nil, oneLine(err)
	}
	return ports(ins), ports(outs), nil
}

func ports(infos []binding.InputOutputInfo) (all []Port) {
	for _, info := range infos {
		p := Port{Name: info.Name, Float: info.OrtValueType == binding.ONNXTypeTensor && info.DataType == binding.TensorElementDataTypeFloat}
		for _, size := range info.Dimensions {
			p.Shape = append(p.Shape, int(size))
		}
		all = append(all, p)
	}
	return all
}

// Version is the ONNX Runtime release that set-up installs.
const Version = "1.31.1"

// libraryVariable names a library to load instead of searching for one.
const libraryVariable = "SACCADE_ONNXRUNTIME"

// Load loads the runtime's library, once, and reports whether that worked.
var Load = sync.OnceValue(func() error {
	// Unless it finds this as it is loaded, the library stores an identifier and reports to Microsoft.
	if err := os.Setenv("ORT_DISABLE_TELEMETRY", "1"); err != nil {
		return err
	}
	path := Library()
	binding.SetSharedLibraryPath(path)
	// Failures come back as errors; the runtime's own log would repeat them.
	if err := binding.InitializeEnvironment(binding.WithLogLevelFatal()); err != nil {
		return fmt.Errorf("cannot load ONNX Runtime 1.31 or newer from %s (%w): install Saccade again, run `make setup` in its checkout, or set %s to the library",
			path, oneLine(err), libraryVariable)
	}
	return binding.DisableTelemetry()
})

// Library returns the file that is loaded. It never looks in the working directory, whose files may be anyone's.
func Library() string {
	if path := os.Getenv(libraryVariable); path != "" {
		return path
	}
	name := "libonnxruntime.so.1"
	if runtime.GOOS == "darwin" {
		name = "libonnxruntime." + Version + ".dylib"
	}
	var places []string
	if program, err := os.Executable(); err == nil {
		if program, err = filepath.EvalSymlinks(program); err == nil {
			places = append(places, filepath.Join(filepath.Dir(program), "..", "lib", "saccade", name))
		}
	}
	if cache, err := os.UserCacheDir(); err == nil {
		places = append(places, filepath.Join(cache, "saccade", "onnxruntime-"+Version, name))
	}
	// Where a package or make install leaves it, for programs that import the library.
	places = append(places, filepath.Join("/usr/local/lib/saccade", name), filepath.Join("/usr/lib/saccade", name))
	for _, path := range places {
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return name // left to the system's loader
}
