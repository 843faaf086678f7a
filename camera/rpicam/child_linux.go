package rpicam

import (
	"os"

	"golang.org/x/sys/unix"
)

// widen lets a frame through a pipe in one go, instead of 64 kB for each wake-up.
func widen(pipe *os.File, size int) {
	const unprivilegedLimit = 1 << 20
	_, _ = unix.FcntlInt(pipe.Fd(), unix.F_SETPIPE_SZ, min(size, unprivilegedLimit)) // a narrow pipe is only slower
}
