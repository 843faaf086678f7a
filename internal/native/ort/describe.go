package ort

import binding "github.com/yalue/onnxruntime_go"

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
