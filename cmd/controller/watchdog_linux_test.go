package main

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.org/saccade/camera/rpicam/rpicamtest"
)

func TestSystemdHearsFromARunWhoseCameraHasStalled(t *testing.T) {
	name := fmt.Sprint("@saccade-test-notify-", os.Getpid())
	socket, err := net.ListenPacket("unixgram", name)
	if err != nil {
		t.Fatal(err)
	}
	defer socket.Close()
	run := exec.CommandContext(t.Context(), "controller", "--camera", "rpicam")
	rpicamtest.Install(t, "rpicam-vid", rpicamtest.Pi{Sensor: "imx219", Align: 64, Fault: rpicamtest.Stalls})
	run.Env = append(os.Environ(), "NOTIFY_SOCKET="+name, "WATCHDOG_USEC=400000")
	if err := run.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = run.Wait() }()
	defer func() { _ = run.Process.Signal(syscall.SIGTERM) }()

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
	_ = run.Process.Signal(syscall.SIGTERM)
	await("STOPPING=1")
}
