package capture_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"

	"example.org/saccade/camera/capture"
)

func ExampleOpen() {
	ctx := context.Background()
	source, err := capture.Open(ctx, "testdata/video/turned-90.mp4") // or "0", a URL or a folder
	if err != nil {
		log.Fatal(err)
	}
	defer source.Close()
	for {
		frame, err := source.Next(ctx)
		if errors.Is(err, io.EOF) {
			return
		}
		if err != nil {
			log.Print(err)
			return
		}
		fmt.Println("frame", frame.Seq, "is", frame.Size())
	}
	// Output: frame 0 is (48,32)
}

func ExampleReadPicture() {
	_, err := capture.ReadPicture("holiday.jpg")
	fmt.Println(err)
	// Output: holiday.jpg: no such file or folder; check the path
}
