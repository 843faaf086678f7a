//go:build !linux

package rpicam

import "os"

// Only Linux can size a pipe.
func widen(*os.File, int) {}
