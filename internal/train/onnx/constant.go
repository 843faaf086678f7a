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
	raw, _ := binary.Append(nil, binary.LittleEndian, values) // fails only for other types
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

// Halves adds a float32 constant that the file stores as float16. The runtime
// widens it once, at loading.
func (g *Graph) Halves(values []float32, shape ...int) Value {
	raw := make([]byte, 0, 2*len(values))
	for _, v := range values {
		raw = binary.LittleEndian.AppendUint16(raw, float16.Fromfloat32(v).Bits())
	}
	return g.Float(g.constant(typeFloat16, raw, shape))
}

// Dense multiplies the row x by the transpose of a matrix and adds a bias. A large
// matrix is stored as int8 with a scale for each row.
func (g *Graph) Dense(x Value, matrix, bias []float32) Value {
	const large = 500_000
	rows, columns, transposed := len(bias), len(matrix)/len(bias), []Attr{Int("transB", 1)}
	if len(matrix) < large {
		return g.OpWith("Gemm", transposed, x, g.Halves(matrix, rows, columns), g.Floats(bias, rows))
	}
	raw, scales := make([]byte, 0, len(matrix)), make([]float32, rows)
	for i := range scales {
		row, peak := matrix[i*columns:][:columns], float32(1e-30)
		for _, v := range row {
			peak = max(peak, v, -v)
		}
		scales[i] = peak / math.MaxInt8
		for _, v := range row {
			raw = append(raw, byte(int8(math.Round(float64(v/scales[i])))))
		}
	}
	// Scaling the product, not the matrix, spares the runtime a copy of it at loading.
	product := g.OpWith("Gemm", transposed, x, g.Float(g.constant(typeInt8, raw, []int{rows, columns})))
	return g.Op("Add", g.Op("Mul", product, g.Floats(scales, rows)), g.Floats(bias, rows))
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
