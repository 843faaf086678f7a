package capture

import (
	"errors"
	"image"
	"image/color"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.org/saccade/camera"
	"example.org/saccade/internal/media/ffmpeg"
	"example.org/saccade/internal/native/opencv"
	"example.org/saccade/internal/process/must"
)

// bars has strong colours, on which the matrices differ most, in blocks that halved chroma leaves whole.
func bars(size image.Point) *image.RGBA {
	colours := []color.RGBA{{230, 20, 20, 255}, {20, 230, 20, 255}, {20, 20, 230, 255}, {230, 230, 20, 255}, {128, 128, 128, 255}}
	picture := image.NewRGBA(image.Rectangle{Max: size})
	for i := range size.X * size.Y {
		x, y := i%size.X, i/size.X
		picture.SetRGBA(x, y, colours[(x/32+y/32)%len(colours)])
	}
	return picture
}

func TestEveryMatrixGivesTrueColours(t *testing.T) {
	even, odd := image.Pt(160, 64), image.Pt(159, 63)
	for _, c := range []struct {
		size    image.Point
		options string
	}{
		{even, "-vf scale=out_color_matrix=bt709 -colorspace bt709 -c:v libx264 -qp 0 -pix_fmt yuv420p"},
		{even, "-vf scale=out_color_matrix=bt709 -colorspace bt709 -c:v libx264 -qp 0 -pix_fmt yuvj420p"},
		{even, "-vf scale=out_color_matrix=bt709 -colorspace bt709 -c:v libx264 -qp 0 -pix_fmt yuvj422p"},
		{odd, "-vf scale=out_color_matrix=bt709 -colorspace bt709 -c:v ffv1 -pix_fmt yuv444p"},
		{even, "-vf scale=out_color_matrix=bt2020 -colorspace bt2020nc -c:v ffv1 -pix_fmt yuv420p10le"},
		{even, "-vf scale=out_color_matrix=smpte240m -colorspace smpte240m -c:v ffv1 -pix_fmt yuv420p"},
		{even, "-vf scale=out_color_matrix=bt601 -colorspace smpte170m -c:v ffv1 -pix_fmt yuv420p"},
		{even, "-colorspace bt709 -c:v ffv1 -pix_fmt bgr0"},
	} {
		dir, want := t.TempDir(), bars(c.size)
		path := filepath.Join(dir, "bars.mkv")
		runFFmpeg(t, slices.Concat([]string{"-i", write(t, dir, "bars.png", encodePNG(want))}, strings.Fields(c.options), []string{path})...)
		wantFirstFrame(t, path, c.options, want, lossy)
	}
}

// A player takes a large video that names no matrix for BT.709.
func TestAWrittenVideoNamesItsMatrix(t *testing.T) {
	path, want := filepath.Join(t.TempDir(), "bars.mp4"), bars(image.Pt(160, 64))
	video := must.Get(ffmpeg.Encode(path, ffmpeg.Format{Size: want.Rect.Size(), FrameRate: 25}))
	video.Write(want, 0)
	must.Get(0, video.Close())
	if said, _ := exec.Command("ffmpeg", "-i", path).CombinedOutput(); !strings.Contains(string(said), "yuv420p(tv, smpte170m") {
		t.Errorf("no matrix is named in %s", said)
	}
	wantFirstFrame(t, path, "the video", want, lossy)
}

func TestGreyGivesTheBrightnessThatTheSamplerWouldRead(t *testing.T) {
	const side = 64
	picture, dir := image.NewRGBA(image.Rect(0, 0, side, side)), t.TempDir()
	for i := range side * side {
		picture.Set(i%side, i/side, color.RGBA{uint8(40 + 3*(i%side)), uint8(30 + 2*(i/side)), 180, 255})
	}
	still, clip := filepath.Join(dir, "still.jpg"), filepath.Join(dir, "clip.mp4")
	must.Get(0, opencv.WritePicture(still, picture))
	runFFmpeg(t, "-i", still, "-pix_fmt", "yuv420p", clip)
	for path, colour := range map[string]camera.Format{still: camera.BGR, dir: camera.BGR, clip: camera.YUV420} {
		var seen [][]byte
		for o, format := range map[Opts]camera.Format{{}: colour, {Grey: true}: camera.Grey} {
			source := must.Get(o.Open(t.Context(), path))
			frame, err := source.Next(t.Context())
			if err := errors.Join(err, source.Close()); err != nil || frame.Format != format {
				t.Fatalf("%s with %+v: format %d, %v", path, o, frame.Format, err)
			}
			window := camera.NewWindow(side, false)
			window.Read(&frame, camera.Gaze{X: side / 2, Y: side / 2, Scale: 1})
			seen = append(seen, window.Planes[0])
		}
		for i, a := range seen[0] {
			if b := seen[1][i]; max(a, b)-min(a, b) > 1 {
				t.Fatalf("%s: pixel %d is %d one way and %d the other", path, i, a, b)
			}
		}
	}
}
