// Package ffmpeg decodes and encodes video in a child process, so that a codec's
// crash is an error here like any other. It needs FFmpeg 5.1 or newer.
package ffmpeg

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

var errRelease = errors.New("this release of ffmpeg cannot be used; install one from 5.1 to 9")

// command returns a call that keeps every frame, with its own time.
func command(logLevel string, input, output []string) (*exec.Cmd, error) {
	path, err := exec.LookPath("ffmpeg")
	if err != nil {
		return nil, errors.New("video needs ffmpeg, which is not installed; run sudo apt install ffmpeg, or brew install ffmpeg")
	}
	return exec.Command(path, slices.Concat(
		[]string{"-hide_banner", "-nostdin", "-nostats", "-loglevel", "repeat+level+" + logLevel, "-filter_threads", "1"},
		input, []string{"-fps_mode", "passthrough"}, output)...), nil
}

// Frames go to the program as IVF, the simplest container that gives each one's length
// and time. From bare H.264 it could tell where a frame ends only once the next began.

func writeIVFHeader(w io.Writer, fourCC string, size image.Point) error {
	return binary.Write(w, binary.LittleEndian, struct {
		Magic              [4]byte
		Version, Length    uint16
		FourCC             [4]byte
		Width, Height      uint16
		Ticks, Per, Frames uint32 // so many ticks in so many seconds
		_                  uint32
	}{
		Magic: [4]byte([]byte("DKIF")), Length: 32, FourCC: [4]byte([]byte(fourCC)),
		Width: uint16(size.X), Height: uint16(size.Y), Ticks: uint32(time.Second / time.Microsecond), Per: 1,
	})
}

func writeIVFFrame(w io.Writer, data []byte, at time.Duration) error {
	header := binary.LittleEndian.AppendUint32(make([]byte, 0, 12), uint32(len(data)))
	if _, err := w.Write(binary.LittleEndian.AppendUint64(header, uint64(at.Microseconds()))); err != nil {
		return err
	}
	_, err := w.Write(data)
	return err
}

// Input is something to decode.
type Input struct {
	args []string
	// feed, if set, writes the program's standard input. It must return once its own source is closed.
	feed   func(io.Writer) error
	env    []string
	secret bool // the program's complaints may hold a password
}

// The missing part of a frame that is cut off would be made up.
var wholeFrames = []string{"-fflags", "+discardcorrupt"}

// File is the video at a path. cutOff says that its end is known to be missing.
func File(path string, cutOff bool) Input {
	in := Input{args: []string{"-i", "file:" + path}}
	if cutOff { // not otherwise, since a sound frame is taken for cut where two files were joined
		in.args = slices.Concat(wholeFrames, in.args)
	}
	return in
}

// Frames is a live series of whole compressed frames, for the decoder of that name.
// Each is decoded as soon as next has returned it.
func Frames(decoder string, next func() (data []byte, at time.Duration, err error)) Input {
	return Input{
		args: []string{"-copyts", "-nofind_stream_info", "-f", "ivf", "-c:v", decoder, "-i", "pipe:"},
		feed: func(pipe io.Writer) error {
			w := bufio.NewWriterSize(pipe, 1<<16) // so that a frame wakes the program once
			err := writeIVFHeader(w, "none", image.Point{})
			for err == nil {
				data, at, ended := next()
				if ended != nil {
					return ended
				}
				if err = writeIVFFrame(w, data, at); err == nil {
					err = w.Flush()
				}
			}
			return err
		},
	}
}

// Container is a live stream in a format that the program recognises, such as MPEG-TS or FLV.
func Container(r io.Reader) Input {
	return Input{
		// By default, it would listen for five seconds for tracks that begin late.
		args: slices.Concat(wholeFrames, []string{"-analyzeduration", "500000", "-protocol_whitelist", "pipe", "-i", "pipe:"}),
		feed: func(pipe io.Writer) error {
			_, err := io.Copy(pipe, r)
			return err
		},
	}
}

// Playlist is an HLS or DASH stream, which the program fetches itself, from loopback. A live one comes
// in bursts, and is slowed to its own speed. The URL goes in a script on standard input,
// since any user can read a command line.
func Playlist(url string, live bool) Input {
	args := []string{"-protocol_whitelist", "pipe,http,https,tcp,tls,crypto", "-f", "concat", "-safe", "0", "-i", "pipe:"}
	if live {
		args = slices.Insert(args, 0, "-re")
	}
	return Input{
		args: args,
		feed: func(pipe io.Writer) error {
			_, err := fmt.Fprintf(pipe, "ffconcat version 1.0\nfile '%s'\n", strings.ReplaceAll(url, "'", "%27"))
			return err
		},
		env:    []string{"no_proxy=127.0.0.1," + os.Getenv("no_proxy")}, // which it would not think of
		secret: true,
	}
}
