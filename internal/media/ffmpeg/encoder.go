package ffmpeg

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"image"
	"io"
	"time"

	"example.org/saccade/internal/process/child"
)

// Format is what all the frames of a video have in common.
type Format struct {
	Size        image.Point // an odd side gains a black row or column
	PixelAspect float64     // zero means square
	FrameRate   float64     // the usual one; each frame has its own time
}

// Encoder writes an H.264 video. It belongs to one goroutine.
type Encoder struct {
	stdin io.WriteCloser
	log   bytes.Buffer
	ended chan error
}

// Encode starts a file, in the container that its extension names.
func Encode(path string, f Format) (*Encoder, error) {
	cmd, err := command("error", []string{"-nofind_stream_info", "-f", "ivf", "-threads", "1", "-i", "pipe:"}, []string{
		"-vf", fmt.Sprintf("pad=%d:%d,setsar=r=%g:max=10000,format=yuv420p", (f.Size.X+1)&^1, (f.Size.Y+1)&^1, cmp.Or(f.PixelAspect, 1)),
		"-colorspace", "smpte170m", "-color_range", "tv", // the scaler's BT.601: unless told, players take a large video for BT.709
		// Looking ahead would keep some sixty frames in memory.
		"-c:v", "libx264", "-preset", "veryfast", "-tune", "zerolatency", "-x264-params", fmt.Sprintf("fps=%g", f.FrameRate),
		"-enc_time_base", "1:90000", "-bsf:v", fmt.Sprintf("setts=duration=1/(%g*TB)", f.FrameRate), // which counts for the last frame alone
		"-y", "file:" + path,
	})
	if err != nil {
		return nil, err
	}
	e := &Encoder{ended: make(chan error, 1)}
	cmd.Stderr = &e.log
	if e.stdin, err = cmd.StdinPipe(); err != nil {
		return nil, err
	}
	if err := child.Start(cmd, func(err error) { e.ended <- err }); err != nil {
		return nil, err
	}
	_ = writeIVFHeader(e.stdin, "RGBA", f.Size) // Close tells of any failure
	return e, nil
}

// Write adds a frame of the video's size, with packed rows, which is shown from a time
// after the last one's. Close tells of any failure.
func (e *Encoder) Write(picture *image.RGBA, at time.Duration) {
	_ = writeIVFFrame(e.stdin, picture.Pix, at)
}

// Close finishes the file. It must be called once.
func (e *Encoder) Close() error {
	_ = e.stdin.Close() // already, if the program has gone
	err := <-e.ended
	// FFmpeg 5.1 exits with 0 after it has failed to write the end of a file.
	if complaint := errorPattern.FindSubmatch(e.log.Bytes()); complaint != nil {
		err = errors.New(string(complaint[1]))
	}
	if err != nil {
		return fmt.Errorf("the video cannot be written (%w)", err)
	}
	return nil
}
