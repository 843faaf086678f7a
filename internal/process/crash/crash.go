// Package crash makes a crash end the process by SIGABRT, at once and with no core
// dump. Go's own exit code, 2, cannot be told from that of a wrong call.
package crash

/*
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static void on_quit(int number, siginfo_t *info, void *context) {
	if (info->si_pid == getpid()) {
		signal(SIGABRT, SIG_DFL);
		abort();
	}
	kill(getpid(), SIGTERM);
}

static void handle_quit(void) {
	struct sigaction action = {.sa_sigaction = on_quit, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
	sigaction(SIGQUIT, &action, NULL);
}
*/
import "C"

import (
	"os"
	"runtime/debug"
	"syscall"
)

// Prepare covers panics, fatal errors and faults in C. It also makes a SIGQUIT from
// outside a SIGTERM, which is the one to wait for.
func Prepare() {
	debug.SetTraceback("crash")
	// After a fault's traceback, Go sends itself SIGQUIT and waits 10 s for an answer. With
	// os/signal catching that signal none would come, and the head would stay driven meanwhile.
	C.handle_quit()

	if os.Getenv("GOTRACEBACK") != "crash" { // which asks for a dump, passwords and all
		// Linux pipes a dump to a collector even at a limit of 0, but not at 1.
		_ = syscall.Setrlimit(syscall.RLIMIT_CORE, &syscall.Rlimit{Cur: 1, Max: 1}) // fails only if it is 0 already
	}
}
