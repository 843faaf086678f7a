//go:build !linux

package child

import "syscall"

// Only Linux can tie a child's life to its parent's.
func attributes() *syscall.SysProcAttr { return nil }

// Only Linux can size a pipe.
func widen(int) {}
