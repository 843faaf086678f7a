// Package onnx writes ONNX models, node by node.
package onnx

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/x448/float16"
	"google.golang.org/protobuf/encoding/protowire"
)

const (
	irVersion = 9
	opset     = 19 // the first whose Pad can wrap
)

// Value names a tensor in a graph.
type Value string

// Any marks a dimension whose size is chosen when the model runs.
const Any = -1

// Graph is a model under construction. The zero value is empty and ready.
type Graph struct {
	body  message
	names int
}

// Input declares a float32 input.
func (g *Graph) Input(name string, shape ...int) Value {
	g.body = g.body.bytes(11, valueInfo(name, shape))
	return Value(name)
}

// Output publishes v as a float32 output.
func (g *Graph) Output(name string, v Value, shape ...int) {
	g.node("Identity", Value(name), []Value{v}, nil)
	g.body = g.body.bytes(12, valueInfo(name, shape))
}

// Op adds an operator without attributes and returns its result.
func (g *Graph) Op(op string, inputs ...Value) Value { return g.OpWith(op, nil, inputs...) }

// OpWith adds an operator and returns its result.
func (g *Graph) OpWith(op string, attrs []Attr, inputs ...Value) Value {
	out := g.newName()
	g.node(op, out, inputs, attrs)
	return out
}

// Reshape gives v another shape.
func (g *Graph) Reshape(v Value, shape ...int) Value { return g.Op("Reshape", v, g.Ints(shape)) }

// Transpose permutes v's axes.
func (g *Graph) Transpose(v Value, order ...int) Value {
	return g.OpWith("Transpose", []Attr{Ints("perm", order...)}, v)
}

// Concat joins values along an axis.
func (g *Graph) Concat(axis int, values ...Value) Value {
	return g.OpWith("Concat", []Attr{Int("axis", axis)}, values...)
}

// Slice takes from..to along an axis.
func (g *Graph) Slice(v Value, axis, from, to int) Value {
	return g.Op("Slice", v, g.Ints([]int{from}), g.Ints([]int{to}), g.Ints([]int{axis}))
}

// Float converts v to float32.
func (g *Graph) Float(v Value) Value { return g.OpWith("Cast", []Attr{Int("to", typeFloat)}, v) }

// Model returns the finished file.
func (g *Graph) Model() []byte {
	return message{}.
		int(1, irVersion).
		string(2, "saccade").
		bytes(8, message{}.int(2, opset)).
		bytes(7, g.body.string(2, "saccade"))
}

func (g *Graph) newName() Value {
	g.names++
	return Value(fmt.Sprint("v", g.names))
}

func (g *Graph) node(op string, out Value, inputs []Value, attrs []Attr) {
	var node message
	for _, in := range inputs {
		node = node.string(1, string(in))
	}
	node = node.string(2, string(out)).string(4, op)
	for _, a := range attrs {
		node = node.bytes(5, a)
	}
	g.body = g.body.bytes(1, node)
}

func valueInfo(name string, shape []int) message {
	var dims message
	for i, size := range shape {
		dim := message{}.int(1, size)
		if size == Any {
			dim = message{}.string(2, fmt.Sprint(name, "_", i))
		}
		dims = dims.bytes(1, dim)
	}
	tensorType := message{}.int(1, typeFloat).bytes(2, dims)
	return message{}.string(1, name).bytes(2, message{}.bytes(1, tensorType))
}

// Attr is an operator's attribute.
type Attr []byte

// Int makes an integer attribute.
func Int(name string, v int) Attr { return Attr(attribute(name, 2).int(3, v)) }

// Real makes a float attribute.
func Real(name string, v float32) Attr {
	m := protowire.AppendTag(attribute(name, 1), 2, protowire.Fixed32Type)
	return binary.LittleEndian.AppendUint32(m, math.Float32bits(v))
}

// String makes a text attribute.
func String(name, v string) Attr { return Attr(attribute(name, 3).string(4, v)) }

// Ints makes an attribute that lists integers.
func Ints(name string, values ...int) Attr {
	m := attribute(name, 7)
	for _, v := range values {
		m = m.int(8, v)
	}
	return Attr(m)
}

func attribute(name string, kind int) message { return message{}.string(1, name).int(20, kind) }

// message is an encoded protocol buffer. Field numbers are those of onnx.proto.
type message []byte

func (m message) int(field protowire.Number, v int) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(v))
}

func (m message) bytes(field protowire.Number, v []byte) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), v)
}

func (m message) string(field protowire.Number, v string) message { return m.bytes(field, []byte(v)) }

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
