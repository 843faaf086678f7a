package capture

import (
	"image"
	"image/color"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"example.org/saccade/camera"
	"example.org/saccade/internal/process/must"
)

func fixture(name string) []byte { return must.Get(os.ReadFile(filepath.Join("testdata", name))) }

func write(t testing.TB, dir, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(dir, name)
	must.Do(t, os.WriteFile(path, data, 0o644))
	return path
}

// runFFmpeg returns what the program writes to its standard output.
func runFFmpeg(t testing.TB, args ...string) []byte {
	t.Helper()
	cmd, said := exec.CommandContext(t.Context(), "ffmpeg", append([]string{"-v", "error", "-nostdin", "-y"}, args...)...), new(strings.Builder)
	cmd.Stderr = said
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("ffmpeg %s: %v\n%s", args, err, said)
	}
	return out
}

// clean decodes a PNG fixture without OpenCV.
func clean(name string) image.Image {
	return must.Get(png.Decode(strings.NewReader(string(fixture(name)))))
}

// difference returns the mean difference in luma and chroma between want and f,
// which it reads as the search does.
func difference(t *testing.T, f camera.Frame, want image.Image) float64 {
	t.Helper()
	size := want.Bounds().Size()
	if err := f.Check(); err != nil || f.Size() != size {
		t.Fatalf("the frame is %v, want %v (%v)", f.Size(), size, err)
	}
	w := camera.NewWindow(max(size.X, size.Y), true)
	w.Read(&f, camera.Gaze{X: float64(w.Size) / 2, Y: float64(w.Size) / 2, Scale: 1})
	sum := 0
	for y := range size.Y {
		for x := range size.X {
			c := color.YCbCrModel.Convert(want.At(x, y)).(color.YCbCr)
			for i, v := range []uint8{c.Y, c.Cb, c.Cr} {
				d := int(v) - int(w.Planes[i][y*w.Size+x])
				sum += max(d, -d)
			}
		}
	}
	return float64(sum) / float64(3*size.X*size.Y)
}

// wantFault checks that err is one line of the form "name: cause; remedy".
func wantFault(t *testing.T, err error, name, cause string) {
	t.Helper()
	if err == nil {
		t.Fatalf("%s gave no error, want %q", name, cause)
	}
	rest, hasName := strings.CutPrefix(err.Error(), name+": ")
	got, remedy, _ := strings.Cut(rest, "; ")
	if !hasName || !strings.Contains(got, cause) || remedy == "" || strings.Contains(rest, "\n") {
		t.Fatalf("got %q, want one line with %q, %q and a remedy", err, name, cause)
	}
}
