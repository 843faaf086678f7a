//go:build !linux

package rpicam

import (
	"os"
	"syscall"
)

// Only Linux can tie a child's life to its parent's, or size a pipe.

func attributes() *syscall.SysProcAttr { return nil }

func widen(*os.File, int) {}
