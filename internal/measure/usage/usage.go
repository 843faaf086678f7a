// Package usage reads what a running process uses. Only Linux tells; elsewhere each call fails.
package usage

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// Bytes is an amount of memory.
type Bytes int64

// MB returns it in millions.
func (b Bytes) MB() float64 { return float64(b) / 1e6 }

// CPU returns the time of all a process's threads, and none of its children's.
func CPU(pid int) (time.Duration, error) {
	const scheduled = 2 // this is clock_getcpuclockid(3)
	var t unix.Timespec
	err := unix.ClockGettime(int32(^pid<<3|scheduled), &t)
	return time.Duration(t.Nano()), err
}

// Children returns a process's running children that have a name.
func Children(pid int, name string) (children []int) {
	paths, _ := filepath.Glob("/proc/[0-9]*/stat") // the pattern is sound
	for _, path := range paths {
		text, _ := os.ReadFile(path) // empty if the process has gone
		var child, parent int
		var state rune
		if _, err := fmt.Sscanf(string(text), "%d ("+name+") %c %d", &child, &state, &parent); err == nil && parent == pid {
			children = append(children, child)
		}
	}
	return children
}

// Memory returns what is resident, shared libraries included.
func Memory(pid int) (Bytes, error) { return status(pid, "VmRSS:") }

// OwnMemory returns the part of Memory that no file stands behind.
func OwnMemory(pid int) (Bytes, error) { return status(pid, "RssAnon:") }

// PeakMemory returns the most that Memory has been.
func PeakMemory(pid int) (Bytes, error) { return status(pid, "VmHWM:") }

func status(pid int, field string) (kB Bytes, err error) {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if _, value, _ := strings.Cut(string(text), field); err == nil {
		_, err = fmt.Sscan(value, &kB)
	}
	return kB << 10, err
}

// Descriptors returns how many files, pipes and sockets are open.
func Descriptors(pid int) (int, error) {
	open, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
	return len(open), err
}
