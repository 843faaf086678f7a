package heads

import (
	"errors"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
)

// ErrBusy is wrapped by the error of Open when another process has the head.
var ErrBusy = errors.New("the head is in use by another process")

// lockMachine takes a lock that every user's processes see, or returns ErrBusy.
// The kernel drops it when the process ends, however that happens, and child
// processes do not inherit it.
func lockMachine(key string) (io.Closer, error) {
	name := "saccade-head-" + key
	if runtime.GOOS == "linux" {
		return lockSocket(name)
	}
	return lockFile(filepath.Join("/tmp", name)) // os.TempDir is each user's own on macOS
}

// lockSocket binds a name in Linux's abstract namespace. Unlike a file, that has
// no owner, cannot be cleaned away, and is seen by a service with a private /tmp.
func lockSocket(name string) (io.Closer, error) {
	socket, err := net.ListenPacket("unixgram", "@"+name)
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, ErrBusy
	}
	return socket, err
}

// lockFile leaves its file behind, since removing it would let two processes lock
// different files of one name.
func lockFile(path string) (io.Closer, error) {
	const readableByAll = 0o444 // which is all that flock needs
	file, err := os.OpenFile(path, os.O_RDONLY|os.O_CREATE|os.O_EXCL, readableByAll)
	if err == nil {
		err = file.Chmod(readableByAll) // whatever the umask
	} else if errors.Is(err, fs.ErrExist) {
		file, err = os.Open(path)
	}
	if err == nil {
		err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	}
	if err == nil {
		return file, nil
	}
	if file != nil {
		file.Close()
	}
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, ErrBusy
	}
	return nil, err
}
