package scene

import (
	"math"
	"math/rand/v2"
)

// dice names the distributions that scenes are drawn from.
type dice struct{ *rand.Rand }

func (d dice) chance(p float64) bool { return d.Float64() < p }

func (d dice) uniform(low, high float64) float64 { return low + (high-low)*d.Float64() }

func (d dice) logUniform(low, high float64) float64 { return low * math.Pow(high/low, d.Float64()) }

func (d dice) normal(deviation float64) float64 { return deviation * d.NormFloat64() }

// pick returns the index of one of some percentages.
func (d dice) pick(percent ...int) int {
	left := d.IntN(100)
	for i, share := range percent {
		if left -= share; left < 0 {
			return i
		}
	}
	return len(percent) - 1
}

func oneOf[T any](d dice, items []T) T { return items[d.IntN(len(items))] }
