package watchdog_test

import (
	"context"
	"fmt"
	"image"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/internal/app/watchdog"
	"example.org/saccade/internal/process/must"
	rt "example.org/saccade/internal/record/recordtest"
	"example.org/saccade/models/builtin"
)

const limit = 40 * time.Millisecond

// systemd is its end of the notify socket.
type systemd struct {
	*testing.T
	socket net.PacketConn
}

func listen(t *testing.T) systemd {
	dir := must.Get(os.MkdirTemp("/tmp", "")) // t.TempDir can be too long for a socket
	socket := must.Get(net.ListenPacket("unixgram", filepath.Join(dir, "notify")))
	t.Cleanup(func() { socket.Close(); os.RemoveAll(dir) })
	t.Setenv("NOTIFY_SOCKET", socket.LocalAddr().String())
	t.Setenv("WATCHDOG_USEC", fmt.Sprint(limit.Microseconds()))
	return systemd{t, socket}
}

// next returns "" if no message comes in time.
func (s systemd) next(patience time.Duration) string {
	message := make([]byte, 256)
	_ = s.socket.SetReadDeadline(time.Now().Add(patience))
	n, _, _ := s.socket.ReadFrom(message)
	return strings.ReplaceAll(string(message[:max(n, 0)]), "\n", " ")
}

// await reads on until the message has come so many times.
func (s systemd) await(want string, times int) {
	s.Helper()
	for start := time.Now(); times > 0; {
		if s.next(time.Second) == want {
			times--
		} else if time.Since(start) > time.Minute {
			s.Fatalf("%q never comes", want)
		}
	}
}

// unplugged is a blank camera that can be made to stall.
type unplugged struct {
	camera.Source
	atomic.Bool
}

func (u *unplugged) Next(context.Context) (camera.Frame, error) {
	if time.Sleep(time.Millisecond); u.Load() {
		return camera.Frame{}, camera.ErrStalled
	}
	return camera.FromGray(image.NewGray(image.Rect(0, 0, 128, 128))), nil
}

func TestOnlyAHangStarvesTheWatchdog(t *testing.T) {
	systemd, source, seeker := listen(t), new(unplugged), rt.Seeker(t, builtin.Clutter)
	var hanging, idle atomic.Bool
	hung := make(chan struct{})
	hang := controller.On(func(*controller.Result) error {
		if hanging.Load() {
			close(hung)
			<-t.Context().Done()
		}
		return nil
	})
	loop := &controller.Loop{Seeker: seeker, Source: source, Remote: controller.NewRemote(seeker), Observers: []controller.Observer{hang}}
	dog := must.Get(watchdog.New())
	dog.Idle = idle.Load
	must.Get(0, dog.Attach(loop))
	if first, second := systemd.next(time.Minute), systemd.next(5*limit); first != "READY=1" || second != "" {
		t.Fatalf("before any step: %q and %q", first, second)
	}
	var running sync.WaitGroup
	running.Go(func() { _ = loop.Run(t.Context()) }) // its error is the cancellation
	t.Cleanup(running.Wait)

	order := func(kind controller.CommandKind) func() {
		return func() { _ = loop.Remote.Send(controller.Command{Kind: kind}) }
	}
	for _, stage := range []struct {
		cause func()
		state string
	}{
		{func() { source.Store(true) }, "blind"},
		{func() { source.Store(false) }, "searching"},
		{order(controller.Pause), "paused"},
		{order(controller.StopRig), "stopped"},
		{order(controller.Resume), "searching"},
	} {
		stage.cause()
		systemd.await("WATCHDOG=1 STATUS="+stage.state, 5)
	}

	hanging.Store(true)
	<-hung
	for left := 0; systemd.next(5*limit) != ""; left++ {
		if left > 100 { // more than can have been on their way
			t.Fatal("a hung loop is still reported alive")
		}
	}
	idle.Store(true)
	systemd.await("WATCHDOG=1", 5)
	dog.Close()
	systemd.await("STOPPING=1", 1)
}

func TestThereIsNoneWithoutSystemd(t *testing.T) {
	t.Setenv("NOTIFY_SOCKET", "")
	if dog, err := watchdog.New(); dog != nil || err != nil {
		t.Error(dog, err)
	}
}
