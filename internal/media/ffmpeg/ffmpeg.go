// Package ffmpeg decodes and encodes video in a child process, so that a codec's
// crash is an error here like any other. It needs FFmpeg 5.1 or newer.
package ffmpeg

import (
	"errors"
	"os/exec"
	"slices"
)

// ErrNotInstalled is the error of every call on a machine without the program.
var ErrNotInstalled = errors.New("video needs ffmpeg, which is not installed; run sudo apt install ffmpeg, or brew install ffmpeg")

var errRelease = errors.New("this release of ffmpeg cannot be used; install one from 5.1 to 9")

// Find returns the program's path.
func Find() (string, error) {
	path, err := exec.LookPath("ffmpeg")
	if err != nil {
		return "", ErrNotInstalled
	}
	return path, nil
}

// command returns a call that keeps every frame, with its own time.
func command(logLevel string, input, output []string) (*exec.Cmd, error) {
	path, err := Find()
	if err != nil {
		return nil, err
	}
	return exec.Command(path, slices.Concat(
		[]string{"-hide_banner", "-nostdin", "-nostats", "-loglevel", "repeat+level+" + logLevel, "-filter_threads", "1"},
		input, []string{"-fps_mode", "passthrough"}, output)...), nil
}
