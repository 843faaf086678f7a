// Package onnxrt runs packs in ONNX Runtime, 1.31 or newer. It looks for the
// library in $SACCADE_ONNXRUNTIME, in ../lib/saccade from the program, in the
// user's cache folder, where `make setup` puts it, and on the system's path.
package onnxrt

import (
	"example.org/saccade/internal/native/ort"
	"example.org/saccade/models"
)

// Load loads the library and reports whether that worked. Open does so too.
func Load() error { return ort.Load() }

// Open is a models.Runtime. Each session computes on its caller's thread.
func Open(model []byte, input, output models.Tensor) (models.Session, error) {
	session, err := ort.Open(model, []ort.Tensor{ort.Tensor(input)}, []ort.Tensor{ort.Tensor(output)})
	if err != nil {
		return nil, err
	}
	return session, nil
}
