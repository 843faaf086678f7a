package whole

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/internal/measure/bench/footage"
	"example.org/saccade/internal/media/stream/streamtest"
	"example.org/saccade/internal/server/web"
)

// stage plays a film as a live camera until ctx ends, and returns the flags that open it.
type stage func(ctx context.Context, playing *sync.WaitGroup, film []camera.Frame) (args []string, err error)

// play sends frames for ever, at the films' rate.
func play(ctx context.Context, send func(n int) error) {
	tick := time.Tick(time.Second / footage.FrameRate)
	for n := 0; ; n++ {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		if send(n) != nil {
			return
		}
	}
}

// inTurn sends by writing one of the pieces.
func inTurn(to io.Writer, pieces [][]byte) func(n int) error {
	return func(n int) error {
		_, err := to.Write(pieces[n%len(pieces)])
		return err
	}
}

// standIn is rpicam-vid, which also writes each frame in one call.
const standIn = `#!/bin/sh
[ "$1" = --list-cameras ] || exec dd if="${0%%/*}/frames" bs=%d iflag=fullblock status=none
echo "0 : stand-in [%dx%d 10-bit RGGB] (/none)"
echo "    Modes: 'SRGGB10_CSI2P' : %[2]dx%[3]d [30.00 fps - (0, 0)/%[2]dx%[3]d crop]"
`

func (t *runner) stageRPiCam(ctx context.Context, playing *sync.WaitGroup, film []camera.Frame) ([]string, error) {
	var frames [][]byte
	for _, f := range film {
		frames = append(frames, slices.Concat(f.Planes[0].Pix, f.Planes[1].Pix, f.Planes[2].Pix))
	}
	fifo, config := filepath.Join(t.dir, "frames"), t.path(".toml")
	if err := errors.Join(os.RemoveAll(fifo), syscall.Mkfifo(fifo, 0o600),
		os.WriteFile(filepath.Join(t.dir, "rpicam-vid"), fmt.Appendf(nil, standIn, len(frames[0]), film[0].Width, film[0].Height), 0o700),
		os.WriteFile(config, fmt.Appendf(nil, "[camera]\nwidth = %d\n", film[0].Width), 0o600)); err != nil {
		return nil, err
	}
	// A script that cannot be run would be passed over for the real program.
	if err := syscall.Access(filepath.Join(t.dir, "rpicam-vid"), executable); err != nil {
		return nil, fmt.Errorf("no program can be run in %s (%w); name another folder in TMPDIR", t.dir, err)
	}
	pipe, err := os.OpenFile(fifo, os.O_RDWR, 0) // which does not wait for a reader
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = pipe.Close() })
	playing.Go(func() { play(ctx, inTurn(pipe, frames)) })
	return []string{"--camera", "rpicam", "--config", config}, nil
}

const executable = 1 // X_OK

// stageStream serves MJPEG on loopback.
func stageStream(ctx context.Context, playing *sync.WaitGroup, film []camera.Frame) ([]string, error) {
	var parts [][]byte
	for i := range film {
		file, err := footage.JPEG(&film[i])
		if err != nil {
			return nil, err
		}
		parts = append(parts, fmt.Appendf(nil, "--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%s\r\n", len(file), file))
	}
	listener, err := web.Listen("127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	playing.Go(func() {
		_ = listener.Serve(ctx, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { // the loop tells of a failure
			_ = http.NewResponseController(w).SetWriteDeadline(time.Time{})
			w.Header().Set("Content-Type", "multipart/x-mixed-replace; boundary=frame")
			play(r.Context(), inTurn(w, parts))
		}))
	})
	return []string{"--camera", listener.URL()}, nil
}

// stageRTSP serves H.264 on loopback.
func (t *runner) stageRTSP(ctx context.Context, playing *sync.WaitGroup, film []camera.Frame) ([]string, error) {
	path := t.path(".h264")
	if err := footage.WriteVideo(path, film, 1); err != nil {
		return nil, err
	}
	clip, err := streamtest.Packetise(ctx, "-i", path, "-c", "copy")
	if err != nil {
		return nil, err
	}
	cam := &streamtest.Camera{Media: clip.Media}
	if err := cam.Start(); err != nil {
		return nil, err
	}
	playing.Go(func() {
		defer cam.Close()
		play(ctx, func(n int) error {
			return cam.Send(clip.Frames[n%len(clip.Frames)], time.Duration(n)*time.Second/footage.FrameRate)
		})
	})
	return []string{"--camera", cam.URL}, nil
}
