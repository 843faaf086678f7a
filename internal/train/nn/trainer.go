package nn

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"example.org/saccade/internal/process/parallel"
)

// Schedule says how long and how fast a network is trained. The learning rate
// rises over the first 3% of the steps, holds, and falls linearly to zero over
// the last 70%.
type Schedule struct {
	Steps int `toml:"steps"`
	Batch int `toml:"batch"`
	// Shard is how many samples of a batch one core takes at a time, and over how
	// many batch normalisation is computed.
	Shard        int       `toml:"shard"`
	Optimiser    Optimiser `toml:"optimiser"`
	LearningRate float64   `toml:"learning_rate"`
	WeightDecay  float64   `toml:"weight_decay"`
}

// Check reports the first setting that is out of range.
func (s Schedule) Check() error {
	switch {
	case s.Steps < 1:
		return errors.New("steps must be at least 1")
	case s.Shard < 2 || s.Batch < s.Shard || s.Batch > 8192 || s.Batch%s.Shard != 0:
		return fmt.Errorf("batch (%d) must be a multiple of shard (%d, at least 2) and at most 8192", s.Batch, s.Shard)
	case s.Optimiser != Adam && s.Optimiser != Muon:
		return fmt.Errorf("optimiser %q must be %q or %q", s.Optimiser, Adam, Muon)
	case !(s.LearningRate > 0 && s.LearningRate <= 1):
		return errors.New("learning_rate must be above 0 and at most 1")
	case !(s.WeightDecay >= 0 && s.WeightDecay <= 1):
		return errors.New("weight_decay must be from 0 to 1")
	}
	return nil
}

func (s Schedule) rate(step int) float64 {
	done := (float64(step) + 0.5) / float64(s.Steps)
	return s.LearningRate * min(done/0.03, 1, (1-done)/0.7)
}

// Example is one training sample. Target and Weight have a value for each output
// and arrive zeroed.
type Example struct{ Input, Target, Weight []float32 }

// Teacher fills in a fresh example, drawing only from rng. Progress runs from 0
// to 1 over the training.
type Teacher func(rng *rand.Rand, progress float64, e Example) error

// Trainer improves a network step by step, on all cores. The result depends on
// the seed but not on the number of cores, nor on where training was resumed.
type Trainer struct {
	net      *Net
	loss     Loss
	schedule Schedule
	seed     uint64
	done     int

	teachers []Teacher // one for each worker, as are passes
	passes   []*pass
	shards   []shard
	updaters []*updater
}

type shard struct {
	results []float32
	loss    float64
}

// NewTrainer prepares to train n. It calls newTeacher once for each goroutine.
func NewTrainer(n *Net, loss Loss, s Schedule, seed uint64, newTeacher func() (Teacher, error)) (_ *Trainer, err error) {
	t := &Trainer{net: n, loss: loss, schedule: s, seed: seed, shards: make([]shard, s.Batch/s.Shard)}
	defer func() {
		if err != nil {
			err = errors.Join(err, t.Close())
		}
	}()
	for worker := range parallel.Workers(len(t.shards)) {
		teacher, err := newTeacher()
		if err == nil && worker == 0 {
			err = n.whiten(seed, teacher)
		}
		if err != nil {
			return nil, err
		}
		p, err := openPass(n, loss, s.Shard)
		if err != nil {
			return nil, err
		}
		t.teachers, t.passes = append(t.teachers, teacher), append(t.passes, p)
	}
	if t.updaters, err = newUpdaters(n, s.Optimiser); err != nil {
		return nil, err
	}
	return t, nil
}

// Done returns the number of steps taken.
func (t *Trainer) Done() int { return t.done }

// Step trains on one batch and returns its mean loss. If ctx ends first, the
// network stays as it was.
func (t *Trainer) Step(ctx context.Context) (float64, error) {
	if err := parallel.Each(ctx, len(t.shards), t.runShard); err != nil {
		return 0, err
	}
	loss := 0.0
	for _, s := range t.shards {
		loss += s.loss / float64(t.schedule.Batch)
	}
	if math.IsNaN(loss) || math.IsInf(loss, 0) {
		return 0, fmt.Errorf("training diverged at step %d: lower learning_rate", t.done)
	}
	state := t.net.state()
	err := parallel.Each(context.WithoutCancel(ctx), len(state), func(_, i int) error {
		if i < len(t.updaters) {
			gradient := t.sumShards(count(state[:i]), len(state[i].values), t.schedule.Batch)
			return t.updaters[i].apply(gradient, t.done+1, t.schedule.rate(t.done), t.schedule.WeightDecay)
		}
		share := max(0.02, 1/float32(t.done+1))
		for j, v := range t.sumShards(count(state[:i]), len(state[i].values), len(t.shards)) {
			state[i].values[j] += share * (v - state[i].values[j])
		}
		return nil
	})
	t.done++
	return loss, err
}

func (t *Trainer) runShard(worker, index int) error {
	p, in, out := t.passes[worker], t.net.In.Size(), t.net.Out.Size()
	rng := rand.New(rand.NewPCG(t.seed, uint64(t.done*len(t.shards)+index)))
	clear(p.target)
	clear(p.weight)
	for i := range t.schedule.Shard {
		example := Example{p.input[i*in:][:in], p.target[i*out:][:out], p.weight[i*out:][:out]}
		if err := t.teachers[worker](rng, float64(t.done)/float64(t.schedule.Steps), example); err != nil {
			return err
		}
	}
	if err := p.Run(); err != nil {
		return err
	}
	t.shards[index] = shard{append(t.shards[index].results[:0], p.results...), t.loss.value(p.output, p.target, p.weight)}
	return nil
}

// sumShards adds up one span of every shard's results, in a fixed order, and
// divides it.
func (t *Trainer) sumShards(from, length, divisor int) []float32 {
	sum, scale := t.shards[0].results[from:][:length], 1/float32(divisor)
	for _, s := range t.shards[1:] {
		for i, v := range s.results[from:][:length] {
			sum[i] += v
		}
	}
	for i := range sum {
		sum[i] *= scale
	}
	return sum
}

// Close frees the runtime's sessions.
func (t *Trainer) Close() error {
	var err error
	for _, p := range t.passes {
		err = errors.Join(err, p.Close())
	}
	for _, u := range t.updaters {
		if u.orthogonal != nil {
			err = errors.Join(err, u.orthogonal.Close())
		}
	}
	return err
}

// checkpoint is all that training has changed.
type checkpoint struct {
	Done    int
	Tensors [][]float32
}

func (t *Trainer) checkpoint() checkpoint {
	c := checkpoint{Done: t.done}
	for _, p := range t.net.state() {
		c.Tensors = append(c.Tensors, p.values)
	}
	for _, u := range t.updaters {
		c.Tensors = append(c.Tensors, u.mean, u.square)
	}
	return c
}

// Save writes a checkpoint.
func (t *Trainer) Save(w io.Writer) error { return gob.NewEncoder(w).Encode(t.checkpoint()) }

// Restore continues from a checkpoint of the same network.
func (t *Trainer) Restore(r io.Reader) error {
	var saved checkpoint
	if err := gob.NewDecoder(r).Decode(&saved); err != nil {
		return err
	}
	live := t.checkpoint().Tensors
	if !slices.EqualFunc(saved.Tensors, live, func(a, b []float32) bool { return len(a) == len(b) }) {
		return errors.New("it is of another network")
	}
	for i := range live {
		copy(live[i], saved.Tensors[i])
	}
	t.done = saved.Done
	return nil
}

// whiten measures the patches that a first layer with Whiten will see, and sets
// the basis in which its weights are learnt: one where every direction of a patch
// varies alike. Faint, fine detail is then learnt as fast as brightness.
func (n *Net) whiten(seed uint64, teacher Teacher) error {
	const samples, floor = 256, 1e-3
	c, ok := n.stages[0].(*conv)
	if !ok || !c.Whiten {
		return nil
	}
	rng, pixels, size := rand.New(rand.NewPCG(seed, math.MaxUint64)), c.patches(), c.weights.rows
	e := Example{make([]float32, n.In.Size()), make([]float32, n.Out.Size()), make([]float32, n.Out.Size())}
	moments, patches := mat.NewSymDense(size, nil), mat.NewDense(c.out.pixels(), size, nil)
	for range samples {
		if err := teacher(rng, 0, e); err != nil {
			return err
		}
		for i, p := range pixels {
			for channel := 0; p != nowhere && channel < c.in.C; channel++ {
				patches.RawMatrix().Data[i*c.in.C+channel] = float64(e.Input[channel*c.in.pixels()+p])
			}
		}
		moments.SymRankK(moments, 1/float64(samples*c.out.pixels()), patches.T())
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(moments, true) {
		return errors.New("the training inputs are not finite")
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	c.basis = make([]float32, size*size)
	for column, variance := range eigen.Values(nil) {
		for row := range size {
			c.basis[row*size+column] = float32(vectors.At(row, column) / math.Sqrt(variance+floor))
		}
	}
	return nil
}

// weight returns one of the weights that apply to plain patches.
func (c *conv) weight(row, column int) float32 {
	if c.basis == nil {
		return c.weights.values[row*c.out.C+column]
	}
	var sum float32
	for k, b := range c.basis[row*c.weights.rows:][:c.weights.rows] {
		sum += b * c.weights.values[k*c.out.C+column]
	}
	return sum
}
