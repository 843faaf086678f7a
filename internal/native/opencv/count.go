package opencv

// #include "count.h"
import "C"

// Mats returns how many Mats hold pixels that were allocated since the first call, those
// inside OpenCV included. That call must not run beside any other of this package.
func Mats() int { return int(C.saccade_count_mats()) }
