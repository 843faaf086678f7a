package heads

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"time"
)

// ErrBusy is wrapped by the error of Open when another process has the head.
var ErrBusy = errors.New("the head is in use by another process")

const lockPrefix = "saccade-head-"

// lockMachine takes a lock that every user's processes see, or returns ErrBusy.
// The kernel drops it when the process ends, however that happens, and child
// processes do not inherit it.
func lockMachine(key string) (io.Closer, error) {
	name := lockPrefix + key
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
	} else if err != nil {
		return nil, err
	}
	go func() { // shows that this process is running; see answers
		for {
			_, asker, err := socket.ReadFrom(make([]byte, 1))
			if err != nil {
				return
			}
			_ = socket.SetWriteDeadline(time.Now().Add(time.Second))
			_, _ = socket.WriteTo([]byte{0}, asker) // it may have given up
		}
	}()
	return socket, nil
}

// lockOrOverride is lockMachine, but passes over a holder that is suspended.
func lockOrOverride(key string) (io.Closer, error) {
	lock, err := lockMachine(key)
	if errors.Is(err, ErrBusy) && runtime.GOOS == "linux" && !answers(lockPrefix+key) {
		return io.NopCloser(nil), nil
	}
	return lock, err
}

// answers reports whether the holder of a socket's name is running.
func answers(name string) bool {
	const patience = 2 * time.Second
	asker, err := net.DialUnix("unixgram", &net.UnixAddr{Name: "@" + name + "-" + rand.Text()[:8]}, &net.UnixAddr{Name: "@" + name})
	if err != nil {
		return false
	}
	defer asker.Close()
	_ = asker.SetDeadline(time.Now().Add(patience))
	if _, err = asker.Write([]byte{0}); err == nil {
		_, err = asker.Read(make([]byte, 1))
	}
	return err == nil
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
