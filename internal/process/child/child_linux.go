package child

import (
	"syscall"

	"golang.org/x/sys/unix"
)

// attributes make the child die with this process, however that ends, and keep a
// terminal's Ctrl-C from reaching it first, which would look like its own failure.
func attributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// widen lets a pipe hold more than 64 kB.
func widen(pipe int) {
	const unprivilegedLimit = 1 << 20
	_, _ = unix.FcntlInt(uintptr(pipe), unix.F_SETPIPE_SZ, unprivilegedLimit) // a narrow pipe is only slower
}
