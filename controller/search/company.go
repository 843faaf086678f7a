package search

import "math"

// plenty is as much company as counts.
const plenty = 12

// company counts sure targets by size, in half octaves. Where there are some of
// one size, as on a page, there are likely more.
type company [64]int

func (c *company) bin(scale float64) int {
	return min(max(int(math.Round(2*math.Log2(scale)))+8, 1), len(c)-2)
}

// add counts a target, and reports whether that can have changed a clue.
func (c *company) add(scale float64) bool {
	c[c.bin(scale)]++
	return c[c.bin(scale)] <= plenty+1
}

// clue returns models.Clues.Company for a candidate, which may itself have been counted.
func (c *company) clue(scale float64, counted bool) float64 {
	i := c.bin(scale)
	others := c[i-1] + c[i] + c[i+1]
	if counted {
		others--
	}
	return math.Log(float64(1 + min(others, plenty)))
}
