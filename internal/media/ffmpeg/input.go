package ffmpeg

import (
	"bufio"
	"fmt"
	"image"
	"io"
	"os"
	"slices"
	"strings"
	"time"
)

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
