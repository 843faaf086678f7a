package onnx

import (
	"encoding/binary"
	"math"

	"github.com/x448/float16"
)

// Element types, as onnx.proto numbers them.
const (
	typeFloat   = 1
	typeInt8    = 3
	typeInt64   = 7
	typeFloat16 = 10
)

// Floats adds a float32 constant. Without a shape it is a scalar.
func (g *Graph) Floats(values []float32, shape ...int) Value {
	raw := make([]byte, 0, 4*len(values))
	for _, v := range values {
		raw = binary.LittleEndian.AppendUint32(raw, math.Float32bits(v))
	}
	return g.constant(typeFloat, raw, shape)
}

// Scalar adds one float32.
func (g *Graph) Scalar(v float32) Value { return g.Floats([]float32{v}) }

// Ints adds a vector of int64.
func (g *Graph) Ints(values []int) Value {
	raw := make([]byte, 0, 8*len(values))
	for _, v := range values {
		raw = binary.LittleEndian.AppendUint64(raw, uint64(v))
	}
	return g.constant(typeInt64, raw, []int{len(values)})
}

// Weights adds a float32 constant that the file stores compactly: as float16,
// or, when it is large, as int8 with a scale for each index of the first axis.
// The runtime widens it once, at loading.
func (g *Graph) Weights(values []float32, shape ...int) Value {
	const large = 500_000
	if len(values) < large {
		raw := make([]byte, 0, 2*len(values))
		for _, v := range values {
			raw = binary.LittleEndian.AppendUint16(raw, float16.Fromfloat32(v).Bits())
		}
		return g.Float(g.constant(typeFloat16, raw, shape))
	}
	raw, scales := make([]byte, 0, len(values)), make([]float32, shape[0])
	for i, n := 0, len(values)/shape[0]; i < shape[0]; i++ {
		row, peak := values[i*n:][:n], float32(1e-30)
		for _, v := range row {
			peak = max(peak, v, -v)
		}
		scales[i] = peak / math.MaxInt8
		for _, v := range row {
			raw = append(raw, byte(int8(math.Round(float64(v/scales[i])))))
		}
	}
	scaleShape := []int{shape[0], 1, 1, 1}[:len(shape)]
	return g.Op("Mul", g.Float(g.constant(typeInt8, raw, shape)), g.Floats(scales, scaleShape...))
}

func (g *Graph) constant(elementType int, raw []byte, shape []int) Value {
	name := g.newName()
	var tensor message
	for _, size := range shape {
		tensor = tensor.int(1, size)
	}
	g.body = g.body.bytes(5, tensor.int(2, elementType).string(8, string(name)).bytes(9, raw))
	return name
}
