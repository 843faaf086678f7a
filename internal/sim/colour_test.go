package sim_test

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"testing"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/internal/sim"
)

func TestACutoutKeepsItsColourAndShowsWhatIsBehindIt(t *testing.T) {
	blue, red := color.RGBA{20, 60, 200, 255}, color.RGBA{220, 30, 30, 255}
	sky := camera.Frame{Format: camera.BGR, Width: 1, Height: 1, Planes: [3]camera.Plane{{Pix: []byte{blue.B, blue.G, blue.R}, Stride: 3}}}
	// From the left: red, half transparent red, and nothing.
	picture := image.NewRGBA(image.Rect(0, 0, 90, 30))
	draw.Draw(picture, image.Rect(0, 0, 30, 30), image.NewUniform(red), image.Point{}, draw.Src)
	draw.Draw(picture, image.Rect(30, 0, 60, 30), image.NewUniform(color.NRGBA{red.R, red.G, red.B, 128}), image.Point{}, draw.Src)
	target := sim.NewTarget(picture)
	target.Height, target.Path = 15, sim.Still(sim.Direction{})
	spec := sim.DefaultSpec
	spec.Width, spec.Height, spec.Noise = 161, 121, 0

	for format, world := range map[camera.Format]*sim.Panorama{camera.Grey: sim.NewPanorama(&sky), camera.YUV420: sim.NewPanorama(&sky).InColour()} {
		rig := sim.New(spec, world, new(sim.VirtualTime), 1)
		rig.Show(target)
		expect := func(colours map[int]color.Color) {
			t.Helper()
			frame, err := rig.Next(t.Context())
			if err != nil || frame.Check() != nil || frame.Format != format {
				t.Fatalf("format %d, want %d; %v, %v", frame.Format, format, err, frame.Check())
			}
			for x, c := range colours {
				if format == camera.Grey {
					c = color.GrayModel.Convert(c)
				}
				got, want := frame.RGBA().RGBAAt(x, 60), color.RGBAModel.Convert(c).(color.RGBA)
				if math.Hypot(float64(got.R)-float64(want.R), float64(got.B)-float64(want.B)) > 5 {
					t.Errorf("format %d, x %d: %v, want %v", format, x, got, want)
				}
			}
		}
		expect(map[int]color.Color{5: blue, 45: red, 80: color.RGBA{120, 45, 115, 255}, 115: blue})
		rig.Inject(sim.Fault{Trouble: sim.Dark, For: time.Hour})
		expect(map[int]color.Color{45: color.RGBA{6, 0, 0, 255}})
	}
}
