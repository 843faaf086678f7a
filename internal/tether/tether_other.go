//go:build !linux

package tether

import "syscall"

// Only Linux can tie a child's life to its parent's.
func attributes() *syscall.SysProcAttr { return nil }
