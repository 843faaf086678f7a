package models

import (
	"fmt"
	"math"
)

// Tensor ties a model's input or output to memory.
type Tensor struct {
	Name  string
	Shape []int
	Data  []float32
}

// Session is a loaded model, bound to its tensors.
type Session interface {
	// Run computes the output from the input.
	Run() error
	Close() error
}

// Runtime loads an ONNX model.
type Runtime func(model []byte, input, output Tensor) (Session, error)

// Network is a session with its input and output.
type Network struct {
	Session
	Input, Output []float32
}

// Shaped is a retina's or a fovea's options: whatever feeds a network.
type Shaped interface {
	Shape() (channels, rows, columns int)
}

// Open loads a network, and runs it once to find out whether it fits.
func (m Model) Open(runtime Runtime, file []byte, input Shaped, outputs int) (*Network, error) {
	c, h, w := input.Shape()
	n := &Network{Input: make([]float32, c*h*w), Output: make([]float32, outputs)}
	var err error
	n.Session, err = runtime(file, Tensor{m.Input, []int{1, c, h, w}, n.Input}, Tensor{m.Output, []int{1, outputs}, n.Output})
	if err != nil {
		return nil, err
	}
	if err := n.Run(); err != nil {
		_ = n.Close()
		return nil, fmt.Errorf("it does not take the manifest's %q of 1x%dx%dx%d to %q of 1x%d (%w)", m.Input, c, h, w, m.Output, outputs, err)
	}
	return n, nil
}

// Run computes Output from Input, and refuses a result that is not a number.
func (n *Network) Run() error {
	if err := n.Session.Run(); err != nil {
		return err
	}
	for _, v := range n.Output {
		if !(math.Abs(float64(v)) <= math.MaxFloat32) {
			return fmt.Errorf("the network gave %v", v)
		}
	}
	return nil
}
