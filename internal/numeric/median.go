// Package numeric holds small statistics. Its subpackages hold larger algorithms.
package numeric

import (
	"cmp"
	"slices"
)

// Median returns the middle of some values, or the upper of the two middle ones.
func Median[T cmp.Ordered](values []T) T { return slices.Sorted(slices.Values(values))[len(values)/2] }
