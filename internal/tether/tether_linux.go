package tether

import "syscall"

// attributes make the child die with this process, however that ends, and keep a
// terminal's Ctrl-C from reaching it first, which would look like its own failure.
func attributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
