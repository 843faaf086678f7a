package capture

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"image"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/internal/process/must"
)

func encodeRamp(t *testing.T, size image.Point, options string) []byte {
	t.Helper()
	return runFFmpeg(t, slices.Concat(rampInput(size), strings.Fields(options), []string{"-"})...)
}

func TestAVideoMayChangeItsSizeAndFormat(t *testing.T) {
	type part struct {
		size    image.Point
		options string
	}
	small, large, odd := image.Pt(64, 48), image.Pt(160, 96), image.Pt(33, 21)
	const h264, mjpeg = "-qp 1 -f h264 -color_range tv -colorspace bt470bg -pix_fmt ", "-q 1 -f mjpeg -pix_fmt "
	for name, parts := range map[string][]part{
		"a.h264":  {{small, h264 + "yuv420p"}, {large, h264 + "yuv420p"}, {small, "-qp 1 -f h264 -pix_fmt yuvj420p"}, {odd, h264 + "yuv444p10le"}},
		"b.h264":  {{large, "-qp 1 -f h264 -pix_fmt yuvj422p"}, {large, h264 + "yuv420p"}},
		"c.mjpeg": {{large, mjpeg + "yuvj422p"}, {large, mjpeg + "yuvj420p"}, {odd, mjpeg + "yuvj444p"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var file []byte
			for _, p := range parts {
				file = append(file, encodeRamp(t, p.size, p.options)...)
			}
			for _, o := range []Opts{{}, {Grey: true, AllCores: true}} {
				frames, bad, end := play(t, must.Get(o.Open(t.Context(), write(t, t.TempDir(), name, file))))
				if len(frames) != len(parts)*rampFrames || bad != nil || !errors.Is(end, io.EOF) {
					t.Fatalf("%d frames, bad ones %v, then %v", len(frames), bad, end)
				}
				for i, f := range frames {
					if d := difference(t, f, rampFrameOf(parts[i/rampFrames].size, i%rampFrames)); d > 1 {
						t.Errorf("with %+v, frame %d differs by %.1f levels", o, i, d)
					}
				}
			}
		})
	}
}

func TestEveryPixelFormatGivesTrueColours(t *testing.T) {
	for _, options := range []string{
		"-c:v ffv1 -pix_fmt yuv420p", "-c:v ffv1 -pix_fmt yuv422p10le", "-c:v ffv1 -pix_fmt bgr0", "-c:v png",
		"-c:v ffv1 -vf scale=out_range=pc -pix_fmt yuv420p -color_range pc", "-c:v libx264 -qp 0 -pix_fmt yuvj422p",
	} {
		path := filepath.Join(t.TempDir(), "colour.mkv")
		runFFmpeg(t, slices.Concat([]string{"-i", "testdata/colour.png"}, strings.Fields(options), []string{path})...)
		wantFirstFrame(t, path, options, clean("colour.png"), 2) // halving the chroma costs 1.7
	}
}

func TestFramesCarryTheVideosTimesAndShape(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pause.mp4")
	runFFmpeg(t, append(rampInput(rampSize), "-f", "lavfi", "-i", "anullsrc=d=14", "-vf", "setpts=PTS+gte(N\\,10)*12/TB,setsar=2",
		"-bsf:v", "setts=pts=PTS:dts=DTS:duration=0.04/TB", // or FFmpeg 7 would end the video before its last frame
		"-fps_mode", "passthrough", "-qp", "1", "-pix_fmt", "yuv420p", path)...)
	wantRamp(t, path, 0, rampFrames)
	frames, _, _ := play(t, must.Get(Open(t.Context(), path)))
	for i, f := range frames {
		if want := time.Duration(i*40+i/10*12000) * time.Millisecond; f.Time != want || f.PixelAspect != 2 {
			t.Errorf("frame %d is at %v, want %v, and its pixels' aspect is %g", i, f.Time, want, f.PixelAspect)
		}
	}
}

func TestNoUnfinishedVideoPassesForWhole(t *testing.T) {
	for name, options := range map[string]string{
		"a.mp4": "-movflags faststart", "b.mp4": "-movflags frag_keyframe -g 5", "a.mkv": "", "a.webm": "-deadline realtime", "a.avi": "",
		"a.ts": "", "b.ts": "-c:v libx264", "a.m2ts": "", "a.flv": "", "a.mjpeg": "", "a.h264": "", "a.gif": "", "a.apng": "",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path := filepath.Join(t.TempDir(), name)
			runFFmpeg(t, slices.Concat([]string{"-f", "lavfi", "-i", "testsrc2=s=96x64:d=2"}, strings.Fields(options), []string{path})...)
			wantWhole(t, path, 50)
			file := must.Get(os.ReadFile(path))
			half := len(file)/2 | 1
			for padding, cause := range map[int]string{len(file) - half: "cut off", 0: ""} {
				must.Get(0, os.WriteFile(path, slices.Concat(file[:half], make([]byte, padding)), 0o644))
				frames, _, end := play(t, must.Get(Open(t.Context(), path)))
				if wantFault(t, end, path, cause); len(frames) < 5 {
					t.Errorf("only %d frames came before %v", len(frames), end)
				}
			}
		})
	}
}

func TestSilenceAndPaddingAreNoCut(t *testing.T) {
	dir := t.TempDir()
	for name, options := range map[string]string{"a.mov": "-movflags faststart", "a.avi": "-c:v mjpeg -q 1", "a.mkv": "-live 1"} {
		path := filepath.Join(dir, name)
		runFFmpeg(t, slices.Concat(rampInput(rampSize), strings.Fields("-f lavfi -i anullsrc=d=2 -c:a pcm_s16le -qp 1 "+options), []string{path})...)
		wantRamp(t, path, 0, rampFrames)
	}
	for _, name := range []string{"ramp.mp4", "ramp.avi"} { // as a recorder leaves it that reserves its space
		wantRamp(t, write(t, dir, name, append(fixture("video/"+name), make([]byte, 50000)...)), 0, rampFrames)
	}
	black := write(t, dir, "black.y4m", runFFmpeg(t, "-f", "lavfi", "-i", "color=black:d=0.2", "-pix_fmt", "gray", "-f", "yuv4mpegpipe", "-"))
	wantWhole(t, black, 5)
	once := encodeRamp(t, rampSize, "-c:v libx264 -qp 1 -f mpegts")
	if frames, bad, end := play(t, must.Get(Open(t.Context(), write(t, dir, "joined.ts", bytes.Repeat(once, 2))))); len(frames) != 2*rampFrames || !errors.Is(end, io.EOF) {
		t.Errorf("two joined files have %d frames, bad ones %v, then %v", len(frames), bad, end)
	}
}

func TestConcealedDamageIsReportedAtTheEnd(t *testing.T) {
	path := filepath.Join(t.TempDir(), "hole.mp4")
	runFFmpeg(t, "-f", "lavfi", "-i", "testsrc2=s=320x240:d=0.8", "-g", "1", "-pix_fmt", "yuv420p", path)
	file := must.Get(os.ReadFile(path))
	copy(file[len(file)*21/40:], bytes.Repeat([]byte{0xff}, 200)) // in the middle of frame 10
	must.Get(0, os.WriteFile(path, file, 0o644))
	frames, _, end := play(t, must.Get(Open(t.Context(), path)))
	if wantFault(t, end, path, "damaged, at frame"); len(frames) != 20 {
		t.Errorf("%d frames", len(frames))
	}
}

func TestVideosThatCannotPlayTellWhy(t *testing.T) {
	dir := t.TempDir()
	sound := filepath.Join(dir, "sound.mp4")
	runFFmpeg(t, "-f", "lavfi", "-i", "anullsrc=d=1", sound)
	for path, cause := range map[string]string{
		sound: "only sound",
		write(t, dir, "odd.avi", bytes.ReplaceAll(fixture("video/ramp.avi"), []byte("MJPG"), []byte("ZZZZ"))): "codec is unknown",
		write(t, dir, "unfilled.mp4", make([]byte, 5000)):                                                     "cut off",
	} {
		_, err := Open(t.Context(), path)
		wantFault(t, err, path, cause)
	}
	t.Setenv("PATH", dir)
	_, err := Open(t.Context(), sound)
	wantFault(t, err, sound, "ffmpeg, which is not installed")
}

func TestCancelledReadsAndRecyclingLeaveAVideosFramesWhole(t *testing.T) {
	size := image.Pt(1280, 720)
	source := must.Get(Open(t.Context(), write(t, t.TempDir(), "large.h264", encodeRamp(t, size, "-preset ultrafast -qp 1 -pix_fmt yuv420p -f h264"))))
	defer source.Close()
	memory := map[*byte]bool{}
	for n := 0; n < rampFrames; {
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Microsecond)
		f, err := source.Next(ctx)
		if cancel(); errors.Is(err, context.DeadlineExceeded) {
			continue
		}
		luma := must.Get(f, err).Planes[0].Pix
		if level := int(luma[0]); bytes.Count(luma, luma[:1]) != len(luma) || level < 19+10*n || level > 21+10*n || f.Seq != uint64(n) {
			t.Fatalf("frame %d is numbered %d, and begins at level %d", n, f.Seq, level)
		}
		memory[&luma[0]] = true
		camera.Recycle(source, f)
		n++
	}
	if len(memory) > 1 {
		t.Errorf("the frames took %d pieces of memory", len(memory))
	}
}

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
			file := must.Get(os.ReadFile(path))
			wantWhole(t, path, 50)
			cuts := map[int]bool{len(file)*2/3 + 101: false}
			if c.boundary != nil {
				cuts[c.boundary(file)], cuts[c.boundary(file)+9] = c.valid, false
			}
			for size, valid := range cuts {
				must.Get(0, os.WriteFile(path, file[:size], 0o644))
				frames, _, end := play(t, must.Get(Open(t.Context(), path)))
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
	_, _, end := play(t, must.Get(Open(t.Context(), path)))
	wantFault(t, end, path, "cut off")
}
