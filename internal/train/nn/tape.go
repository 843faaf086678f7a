package nn

import (
	"fmt"
	"slices"

	"example.org/saccade/internal/native/ort"
	"example.org/saccade/internal/train/onnx"
)

// tape is a training graph under construction.
type tape struct {
	onnx.Graph
	batch   int
	inputs  map[*param]onnx.Value
	results map[*param]onnx.Value // a parameter's gradient, or a moment's value in this batch
}

// gemm emits a matrix product, with either side transposed.
func (t *tape) gemm(a onnx.Value, transposeA int, b onnx.Value, transposeB int) onnx.Value {
	return t.OpWith("Gemm", []onnx.Attr{onnx.Int("transA", transposeA), onnx.Int("transB", transposeB)}, a, b)
}

// sumRows emits the sum of a matrix's rows, as one row.
func (t *tape) sumRows(x onnx.Value) onnx.Value { return t.Op("ReduceSum", x, t.Ints([]int{0})) }

// nowhere, in a list of pixels, stands for one that is zero.
const nowhere = -1

// gather emits, for every sample, the listed pixels of x, whose shape is from.
func (t *tape) gather(x onnx.Value, from Shape, pixels []int) onnx.Value {
	// The runtime pays for each row that it gathers, however short. Few channels
	// are therefore gathered for all samples at once.
	if from.C < 8 {
		byPixel := t.Reshape(t.Transpose(t.Reshape(x, t.batch, -1), 1, 0), from.pixels(), -1)
		gathered := t.gatherRows(byPixel, from.C*t.batch, pixels)
		return t.Reshape(t.Transpose(t.Reshape(gathered, -1, t.batch), 1, 0), -1, from.C)
	}
	rows := make([]int, 0, t.batch*len(pixels))
	for sample := range t.batch {
		for _, p := range pixels {
			if p != nowhere {
				p += sample * from.pixels()
			}
			rows = append(rows, p)
		}
	}
	return t.gatherRows(x, from.C, rows)
}

func (t *tape) gatherRows(x onnx.Value, width int, rows []int) onnx.Value {
	if slices.Contains(rows, nowhere) { // to ONNX, -1 is the last row
		x = t.Concat(0, x, t.Floats(make([]float32, width), 1, width))
	}
	return t.Op("Gather", x, t.Ints(rows))
}

// interleave is the inverse of several gathers: parts[i] holds, for every sample,
// the pixels places[i] of the result. Pixels in no part are zero.
func (t *tape) interleave(parts []onnx.Value, places [][]int, into Shape) onnx.Value {
	if len(parts) == 1 && len(places[0]) == into.pixels() {
		return parts[0]
	}
	origins, count := slices.Repeat([]int{nowhere}, into.pixels()), 0
	perSample := make([]onnx.Value, len(parts))
	for i, part := range parts {
		perSample[i] = t.Reshape(part, t.batch, -1)
		for _, p := range places[i] {
			origins[p] = count
			count++
		}
	}
	return t.gather(t.Reshape(t.Concat(1, perSample...), -1, into.C), Shape{into.C, count, 1}, origins)
}

// pass runs a network forwards and backwards over one shard of a batch.
type pass struct {
	*ort.Session
	input, target, weight, output []float32 // a row for each sample
	// results holds the gradient of every parameter, summed over the samples, and
	// then every moment.
	results []float32
}

// openPass builds the training graph. It reads n's parameters in place.
func openPass(n *Net, loss Loss, batch int) (*pass, error) {
	outputs := batch * n.Out.Size()
	p := &pass{
		input: make([]float32, batch*n.In.Size()), target: make([]float32, outputs),
		weight: make([]float32, outputs), output: make([]float32, outputs),
		results: make([]float32, count(n.params)+count(n.moments)),
	}
	t := &tape{batch: batch, inputs: map[*param]onnx.Value{}, results: map[*param]onnx.Value{}}
	var ins, outs []ort.Tensor
	input := func(data []float32, shape ...int) onnx.Value {
		ins = append(ins, ort.Tensor{Name: fmt.Sprint("in", len(ins)), Shape: shape, Data: data})
		return t.Input(ins[len(ins)-1].Name, shape...)
	}
	output := func(v onnx.Value, data []float32, shape ...int) {
		outs = append(outs, ort.Tensor{Name: fmt.Sprint("out", len(outs)), Shape: shape, Data: data})
		t.Output(outs[len(outs)-1].Name, v, shape...)
	}
	for _, param := range n.params {
		t.inputs[param] = input(param.values, param.rows, param.cols)
	}

	x := t.toRows(input(p.input, batch, n.In.Size()), n.In)
	backward := make([]func(onnx.Value) onnx.Value, len(n.stages))
	for i, s := range n.stages {
		x, backward[i] = s.train(t, x)
	}
	x = t.Reshape(t.Transpose(t.Reshape(x, batch, n.Out.pixels(), n.Out.C), 0, 2, 1), batch, -1)
	output(x, p.output, batch, n.Out.Size())
	dx := loss.gradient(t, x, input(p.target, batch, n.Out.Size()), input(p.weight, batch, n.Out.Size()))
	dx = t.toRows(dx, n.Out)
	for _, b := range slices.Backward(backward) {
		dx = b(dx)
	}

	results := p.results
	for _, param := range n.state() {
		output(t.results[param], results[:len(param.values)], param.rows, param.cols)
		results = results[len(param.values):]
	}
	var err error
	p.Session, err = ort.Open(t.Model(), ins, outs)
	return p, err
}

// toRows turns a row for each sample into a row for each pixel.
func (t *tape) toRows(x onnx.Value, s Shape) onnx.Value {
	return t.Reshape(t.Transpose(t.Reshape(x, t.batch, s.C, s.pixels()), 0, 2, 1), -1, s.C)
}

// state lists everything that a network has learnt: parameters, then moments.
func (n *Net) state() []*param { return append(n.params[:len(n.params):len(n.params)], n.moments...) }

func count(params []*param) int {
	total := 0
	for _, p := range params {
		total += len(p.values)
	}
	return total
}
