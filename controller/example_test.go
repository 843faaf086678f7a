package controller_test

import (
	"fmt"
	"image/png"
	"log"
	"os"

	"example.org/saccade/camera"
	"example.org/saccade/controller"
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
	seeker, err := controller.NewSeeker(eye, controller.DefaultOpts(eye.Manifest()))
	if err != nil {
		log.Fatal(err)
	}

	// Package camera/capture reads any picture, video or camera.
	file, err := os.Open("../retina/testdata/display.png")
	if err != nil {
		log.Fatal(err)
	}
	defer file.Close()
	picture, err := png.Decode(file)
	if err != nil {
		log.Fatal(err)
	}
	frame := camera.FromImage(picture)

	result, err := seeker.Picture(&frame)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Answers[0].Found, result.Answers[0].Guess)
	// Output: true 4
}
