package retina_test

import (
	"fmt"
	"image"
	"log"

	"example.org/saccade/camera"
	"example.org/saccade/retina"
)

func Example() {
	r, err := retina.New(retina.DefaultOpts)
	if err != nil {
		log.Fatal(err)
	}
	frame := camera.FromGray(image.NewGray(image.Rect(0, 0, 640, 480)))
	values := make([]float32, retina.DefaultOpts.Len())
	r.NewEncoder().Encode(values, &frame, camera.Gaze{X: 320, Y: 240, Scale: 2})
	fmt.Println(len(values), "values")
	// Output: 2600 values
}
