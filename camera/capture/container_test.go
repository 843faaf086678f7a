package capture

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestACutIsReportedWhereverTheContainerShowsIt(t *testing.T) {
	// Each of these finds where a late unit of the file begins.
	before := func(mark string) func([]byte) int {
		return func(file []byte) int { return bytes.LastIndex(file[:len(file)*3/4], []byte(mark)) }
	}
	lastIVFFrame := func(file []byte) (last int) {
		r := inMemory(file)
		r.littleEndian = true
		for at := 32; at < len(file); at += 12 + int(r.number(int64(at), 4)) {
			last = at
		}
		return last
	}
	lastFLVTag := func(file []byte) int { return len(file) - 4 - int(inMemory(file).number(int64(len(file)-4), 4)) }
	for name, c := range map[string]struct {
		options  string
		boundary func([]byte) int
		valid    bool // if cut there
	}{
		"a.wmv": {"", before("\x82\x00\x00"), false},
		"a.ogv": {"", before("OggS"), false},
		"a.mxf": {"", before("\x06\x0e\x2b\x34\x02\x05\x01\x01\x0d\x01\x03\x01"), false},
		"a.ivf": {"-deadline realtime", lastIVFFrame, false},
		"b.ivf": {"-deadline realtime -enc_time_base 1:1000 -fps_mode passthrough", lastIVFFrame, false},
		"a.flv": {"", lastFLVTag, false},
		"b.flv": {"-flvflags no_duration_filesize", lastFLVTag, true},
		"a.y4m": {"-s 95x63", before("FRAME\n"), true},
		"b.y4m": {"-pix_fmt yuv422p10le -strict -1", before("FRAME\n"), true},
		"c.y4m": {"-pix_fmt gray", before("FRAME\n"), true},
		"a.mpg": {"-g 1", nil, false},
		"a.vob": {"-g 1", nil, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path := filepath.Join(t.TempDir(), name)
			runFFmpeg(t, slices.Concat([]string{"-f", "lavfi", "-i", "testsrc2=s=96x64:d=2"}, strings.Fields(c.options), []string{path})...)
			file := must(os.ReadFile(path))
			if frames, bad, end := play(t, must(Open(t.Context(), path))); len(frames) != 50 || bad != nil || !errors.Is(end, io.EOF) {
				t.Fatalf("whole, it has %d frames, bad ones %v, then %v", len(frames), bad, end)
			}
			cuts := map[int]bool{len(file)*2/3 + 101: false}
			if c.boundary != nil {
				cuts[c.boundary(file)], cuts[c.boundary(file)+9] = c.valid, false
			}
			for size, valid := range cuts {
				must(0, os.WriteFile(path, file[:size], 0o644))
				frames, _, end := play(t, must(Open(t.Context(), path)))
				if valid != errors.Is(end, io.EOF) || !valid && !errors.Is(end, errCutOff) || len(frames) < 10 {
					t.Errorf("%d of its %d bytes give %d frames, then %v", size, len(file), len(frames), end)
				}
			}
		})
	}
}

func TestALengthThatWasNeverFilledInIsNoCut(t *testing.T) {
	for _, format := range []string{"asf", "mxf", "ivf", "flv"} {
		if endingOf(inMemory(encodeRamp(t, rampSize, "-pix_fmt yuv420p -f "+format))) == cutOff {
			t.Errorf("%s that was written to a pipe is taken for cut", format)
		}
	}
}

// FFmpeg cannot write Dahua's format, so the test wraps each frame in its header and trailer.
func TestACutRecordingOfADahuaCameraIsReported(t *testing.T) {
	const overhead = 40
	var file []byte
	for n := range rampFrames {
		picture := encodeJPEG(rampFrame(n))
		size := binary.LittleEndian.AppendUint32(nil, uint32(len(picture)+overhead))
		file = slices.Concat(file, []byte{'D', 'H', 'A', 'V', 0xfd, 0, 0, 0, byte(n), 0, 0, 0}, size, make([]byte, 6), []byte{8, 0},
			[]byte{0x80, 0, byte(rampSize.X / 8), byte(rampSize.Y / 8), 0x81, 0, 3, 25}, picture, []byte("dhav"), size)
	}
	wantRamp(t, write(t, t.TempDir(), "whole.dav", file), 0, rampFrames)
	path := write(t, t.TempDir(), "cut.dav", file[:len(file)-10])
	_, _, end := play(t, must(Open(t.Context(), path)))
	wantFault(t, end, path, "cut off")
}
