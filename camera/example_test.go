package camera_test

import (
	"fmt"
	"image"

	"example.org/saccade/camera"
)

func Example() {
	frame := camera.FromGray(&image.Gray{
		Pix:    []byte{0, 20, 100, 100, 20, 40, 100, 100, 8, 8, 200, 200, 8, 8, 250, 250},
		Stride: 4, Rect: image.Rect(0, 0, 4, 4),
	})
	window := camera.NewWindow(2, false)
	window.Read(&frame, camera.Gaze{X: 2, Y: 2, Scale: 2})
	fmt.Printf("%d\n", window.Planes[0])
	// Output: [20 100 8 225]
}
