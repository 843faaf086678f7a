package main

import (
	"fmt"
	"net"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.org/saccade/camera/rpicam/rpicamtest"
	"example.org/saccade/internal/process/must"
)

func TestSystemdHearsFromARunWhoseCameraHasStalled(t *testing.T) {
	name := fmt.Sprint("@saccade-test-notify-", os.Getpid())
	socket := must.Get(net.ListenPacket("unixgram", name))
	defer socket.Close()
	installCamera(t, rpicamtest.Pi{Sensor: "imx219", Align: 64, Fault: rpicamtest.Stalls})
	t.Setenv("NOTIFY_SOCKET", name)
	t.Setenv("WATCHDOG_USEC", "400000")
	run := startAs(t, "controller", "--camera", "rpicam")

	_ = socket.SetReadDeadline(time.Now().Add(time.Minute))
	await := func(want string) {
		for message := make([]byte, 256); ; {
			n, _, err := socket.ReadFrom(message)
			if err != nil {
				t.Fatalf("%q never comes: %v", want, err)
			} else if strings.Contains(string(message[:n]), want) {
				return
			}
		}
	}
	await("READY=1")
	await("WATCHDOG=1\nSTATUS=blind")
	_ = run.cmd.Process.Signal(syscall.SIGTERM)
	await("STOPPING=1")
	_ = run.wait() // so that it ends its camera
}
