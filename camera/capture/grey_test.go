package capture

import (
	"errors"
	"image"
	"image/color"
	"path/filepath"
	"testing"

	"example.org/saccade/camera"
	"example.org/saccade/internal/native/opencv"
)

func TestGreyGivesTheBrightnessThatTheSamplerWouldRead(t *testing.T) {
	const side = 64
	picture, dir := image.NewRGBA(image.Rect(0, 0, side, side)), t.TempDir()
	for i := range side * side {
		picture.Set(i%side, i/side, color.RGBA{uint8(40 + 3*(i%side)), uint8(30 + 2*(i/side)), 180, 255})
	}
	still, clip := filepath.Join(dir, "still.jpg"), filepath.Join(dir, "clip.mp4")
	must(0, opencv.WritePicture(still, picture))
	runFFmpeg(t, "-i", still, "-pix_fmt", "yuv420p", clip)
	for path, colour := range map[string]camera.Format{still: camera.BGR, dir: camera.BGR, clip: camera.YUV420} {
		var seen [][]byte
		for o, format := range map[Opts]camera.Format{{}: colour, {Grey: true}: camera.Grey} {
			source, err := o.Open(t.Context(), path)
			if err != nil {
				t.Fatal(err)
			}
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
