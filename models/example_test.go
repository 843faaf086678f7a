package models_test

import (
	"fmt"
	"image"
	"log"

	"example.org/saccade/camera"
	"example.org/saccade/models/builtin"
	"example.org/saccade/models/onnxrt"
)

func Example() {
	pack, err := builtin.Load(builtin.Clutter)
	if err != nil {
		log.Fatal(err)
	}
	eye, err := pack.Open(onnxrt.Open)
	if err != nil {
		log.Fatal(err)
	}
	defer eye.Close()

	black := camera.FromGray(image.NewGray(image.Rect(0, 0, 128, 128)))
	glimpse, err := eye.Fixate(&black, camera.Gaze{X: 64, Y: 64, Scale: 1})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(glimpse.Labels), "labels; a target is likely:", glimpse.Presence > 0)
	// Output: 10 labels; a target is likely: false
}
