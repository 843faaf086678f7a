package nn

import (
	"bytes"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"example.org/saccade/internal/native/ort"
	"example.org/saccade/internal/process/must"
)

var networks = map[string]struct {
	in     Shape
	layers []Layer
	loss   Loss
}{
	"strided and wrapped, with normalisation": {
		Shape{3, 7, 12},
		[]Layer{
			Conv{Channels: 8, Kernel: 3, Pad: 1, Wrap: true, RowBias: true},
			Conv{Channels: 5, Kernel: 5, Pad: 2, Stride: 2, Wrap: true, Norm: true},
			Conv{Channels: 4, Kernel: 3, Pad: 1, Stride: 2, Wrap: true, Norm: true, RowBias: true},
			Conv{Channels: 3, Kernel: 1, Linear: true},
		},
		Loss{{SoftmaxOrNone, 6}, {Huber, 12}},
	},
	"pooled and fully connected": {
		Shape{1, 13, 13},
		[]Layer{
			Conv{Channels: 3, Kernel: 3, Whiten: true}, MaxPool{}, Conv{Channels: 4, Kernel: 3, Pad: 1, Stride: 2},
			Conv{Channels: 8}, Conv{Channels: 5, Linear: true},
		},
		Loss{{Softmax, 3}, {Huber, 2}},
	},
	"flat": {
		Shape{9, 1, 1},
		[]Layer{Conv{Channels: 8, Norm: true}, Conv{Channels: 6, Norm: true}, Conv{Channels: 4, Linear: true}},
		Loss{{Sigmoid, 4}},
	},
}

// randomPass returns a pass over random samples, after one run.
func randomPass(t *testing.T, n *Net, loss Loss) *pass {
	t.Helper()
	rng := rand.New(rand.NewPCG(3, 4))
	for _, p := range n.params {
		for i := range p.values {
			p.values[i] += float32(0.2 * rng.NormFloat64())
		}
	}
	err := n.whiten(1, func(rng *rand.Rand, _ float64, e Example) error {
		for i, level := 0, rng.NormFloat64(); i < len(e.Input); i++ {
			e.Input[i] = float32(level + rng.NormFloat64())
		}
		return nil
	})
	must.Do(t, err)
	p := must.Get(openPass(n, loss, 6))
	t.Cleanup(func() { _ = p.Close() })
	for i := range p.input {
		p.input[i] = float32(rng.NormFloat64())
	}
	for i := range p.target {
		p.target[i], p.weight[i] = 1.0/3, float32(1+i/n.Out.Size())/3
	}
	must.Get(0, p.Run())
	return p
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	for name, c := range networks {
		t.Run(name, func(t *testing.T) {
			n := New(1, c.in, c.layers...)
			p := randomPass(t, n, c.loss)
			gradients := slices.Clone(p.results)
			lossWith := func(v *float32, nudge float32) float64 {
				defer func(old float32) { *v = old }(*v)
				*v += nudge
				must.Get(0, p.Run())
				return c.loss.value(p.output, p.target, p.weight)
			}
			for index, param := range n.params {
				var miss, size float64
				for i := range param.values {
					const h = 2e-4
					want := (lossWith(&param.values[i], h) - lossWith(&param.values[i], -h)) / (2 * h)
					miss, size = math.Hypot(miss, float64(gradients[i])-want), math.Hypot(size, want)
				}
				if !(miss < 0.02*size) {
					t.Errorf("parameter %d: a gradient of size %.3g is off by %.3g", index, size, miss)
				}
				gradients = gradients[len(param.values):]
			}
		})
	}
}

// runExported returns the exported model's output for the first of some samples.
func runExported(n *Net, samples []float32) []float32 {
	got := make([]float32, n.Out.Size())
	s := must.Get(ort.Open(n.Export("x", "y"),
		[]ort.Tensor{{Name: "x", Shape: []int{1, n.In.C, n.In.H, n.In.W}, Data: samples[:n.In.Size()]}},
		[]ort.Tensor{{Name: "y", Shape: []int{1, len(got)}, Data: got}}))
	defer s.Close()
	return must.Get(got, s.Run())
}

func TestExportComputesWhatWasTrained(t *testing.T) {
	for name, c := range networks {
		t.Run(name, func(t *testing.T) {
			n := New(1, c.in, c.layers...)
			p := randomPass(t, n, c.loss)
			moments := p.results[count(n.params):]
			for _, m := range n.moments {
				moments = moments[copy(m.values, moments):]
			}
			got := runExported(n, p.input)
			for i, v := range got {
				if math.Abs(float64(v-p.output[i])) > 0.01 { // weights are stored as float16
					t.Fatalf("exported %v, trained %v", got, p.output[:len(got)])
				}
			}
		})
	}
}

// xorTrainer learns whether two numbers have the same sign.
func xorTrainer(t *testing.T, kind Optimiser) *Trainer {
	t.Helper()
	n := New(1, Shape{2, 1, 1}, Conv{Channels: 16, Norm: true}, Conv{Channels: 16}, Conv{Channels: 1, Linear: true})
	teacher := func(rng *rand.Rand, _ float64, e Example) error {
		e.Input[0], e.Input[1], e.Weight[0] = float32(rng.NormFloat64()), float32(rng.NormFloat64()), 1
		if e.Input[0]*e.Input[1] > 0 {
			e.Target[0] = 1
		}
		return nil
	}
	schedule := Schedule{Steps: 150, Batch: 128, Shard: 32, Optimiser: kind, LearningRate: 0.02}
	trainer := must.Get(NewTrainer(n, Loss{{Sigmoid, 1}}, schedule, 7, func() (Teacher, error) { return teacher, nil }))
	t.Cleanup(func() { _ = trainer.Close() })
	return trainer
}

func trainUntil(t *testing.T, trainer *Trainer, steps int) (loss float64) {
	t.Helper()
	for trainer.Done() < steps {
		loss = must.Get(trainer.Step(t.Context()))
	}
	return loss
}

func TestTrainingLearnsAndResumesExactlyOnOtherCores(t *testing.T) {
	for _, kind := range []Optimiser{Adam, Muon} {
		whole := xorTrainer(t, kind)
		trainUntil(t, whole, 60)
		var saved bytes.Buffer
		must.Get(0, whole.Save(&saved))
		if loss := trainUntil(t, whole, 150); loss > 0.35 {
			t.Errorf("%s: loss %.2f after training; chance is 0.69", kind, loss)
		}
		cores := runtime.GOMAXPROCS(3)
		resumed := xorTrainer(t, kind)
		must.Get(0, resumed.Restore(&saved))
		trainUntil(t, resumed, 150)
		runtime.GOMAXPROCS(cores)
		if !bytes.Equal(whole.net.Export("x", "y"), resumed.net.Export("x", "y")) {
			t.Errorf("%s: the resumed network differs", kind)
		}
	}
}

// BenchmarkStep times forward, backward and Adam on the paper's two networks.
func BenchmarkStep(b *testing.B) {
	for name, c := range map[string]struct {
		net   *Net
		shard int
	}{
		"LeNet": {New(1, Shape{1, 28, 28}, Conv{Channels: 20, Kernel: 5}, MaxPool{}, Conv{Channels: 50, Kernel: 5}, MaxPool{},
			Conv{Channels: 500}, Conv{Channels: 10, Linear: true}), 32},
		"Where": {New(1, Shape{2880, 1, 1}, Conv{Channels: 1000, Norm: true}, Conv{Channels: 1000, Norm: true},
			Conv{Channels: 240, Linear: true}), 128},
	} {
		b.Run(name, func(b *testing.B) {
			teacher := func(rng *rand.Rand, _ float64, e Example) error {
				e.Input[rng.IntN(len(e.Input))] = rng.Float32()
				for i := range e.Weight {
					e.Target[i], e.Weight[i] = rng.Float32(), 1
				}
				return nil
			}
			schedule := Schedule{Steps: 1e6, Batch: 128, Shard: c.shard, Optimiser: Adam, LearningRate: 0.001}
			trainer := must.Get(NewTrainer(c.net, Loss{{Sigmoid, c.net.Out.Size()}}, schedule, 1, func() (Teacher, error) { return teacher, nil }))
			defer trainer.Close()
			for b.Loop() {
				must.Get(trainer.Step(b.Context()))
			}
			b.ReportMetric(float64(b.N*schedule.Batch)/b.Elapsed().Seconds(), "samples/s")
		})
	}
}

func TestLargeMatricesAreStoredInAByteAWeight(t *testing.T) {
	n := New(1, Shape{1000, 1, 1}, Conv{Channels: 600, Linear: true})
	p := randomPass(t, n, Loss{{Huber, 600}})
	var miss, size float64
	for i, v := range runExported(n, p.input) {
		miss, size = math.Hypot(miss, float64(v-p.output[i])), math.Hypot(size, float64(v))
	}
	if model := n.Export("x", "y"); len(model) > 620_000 || miss > 0.015*size {
		t.Errorf("%d bytes, relative error %.3f", len(model), miss/size)
	}
}
