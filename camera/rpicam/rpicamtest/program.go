package rpicamtest

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"
)

// Sample is the byte at (x, y) of a plane in every frame. It spans the full range.
func Sample(plane, x, y int) byte { return byte(3*x + 7*y + 85*plane) }

func pretend(args []string) error {
	var pi Pi
	if err := load(piFile, &pi); err != nil {
		return err
	}
	run := Run{PID: os.Getpid()}
	flags := flag.NewFlagSet("rpicam-vid", flag.ContinueOnError)
	list, noPreview, flush := flags.Bool("list-cameras", false, ""), flags.Bool("nopreview", false, ""), flags.Bool("flush", false, "")
	width, height, timeout := flags.Int("width", 640, ""), flags.Int("height", 480, ""), flags.Int("timeout", 5000, "")
	codec, output, wanted := flags.String("codec", "h264", ""), flags.String("output", "", ""), flags.String("mode", "", "")
	flags.Float64Var(&run.FrameRate, "framerate", 30, "")
	flags.StringVar(&run.LensPosition, "lens-position", "", "")
	flags.IntVar(&run.Shutter, "shutter", 0, "")
	switch err := flags.Parse(args); {
	case err != nil:
		return err
	case *list && pi.Fault == Absent:
		fmt.Println("No cameras available!")
		return nil
	case *list:
		fmt.Print("Available cameras\n-----------------\n")
		printCamera(0, pi.Sensor, pi.Fault == Busy)
		printCamera(1, "imx708", false)
		return nil
	case !*noPreview || *timeout != 0 || *codec != "yuv420" || *output != "-":
		return errors.New("this would not be an endless stream of raw frames on stdout")
	case *width%2 != 0 || *height%2 != 0:
		return errors.New("the size must be even")
	case pi.Fault == Busy || pi.Fault == Taken:
		return errors.New("failed to acquire camera")
	}

	modes := sensors[pi.Sensor]
	m, full := nearest(modes, *width, *height, 12), modes[len(modes)-1]
	if *wanted != "" {
		var packing rune
		if _, err := fmt.Sscanf(*wanted, "%d:%d:%d:%c", &m.width, &m.height, &m.bits, &packing); err != nil {
			return errors.New("invalid mode")
		}
		m = nearest(modes, m.width, m.height, m.bits)
	}
	scale := min(float64(m.viewW)/float64(*width), float64(m.viewH)/float64(*height)) // the view is cropped to the frame's shape
	run.ViewX, run.ViewY = scale*float64(*width)/float64(full.width), scale*float64(*height)/float64(full.height)
	run.Mode, run.FrameRate = fmt.Sprintf("%dx%d:%d", m.width, m.height, m.bits), min(run.FrameRate, m.rate)
	stride := *width
	for pi.Align == 128 && stride*12 < m.width { // a Pi 5 does the rest of the scaling in software, within wider rows
		stride *= 2
	}
	return stream(run, pi.Fault, paddedFrame(*width, *height, (stride+pi.Align-1)/pi.Align*pi.Align), *flush)
}

func paddedFrame(width, height, stride int) (frame []byte) {
	for plane, shrink := range []int{1, 2, 2} {
		for y := range height / shrink {
			row := make([]byte, stride/shrink)
			for x := range width / shrink {
				row[x] = Sample(plane, x, y)
			}
			frame = append(frame, row...)
		}
	}
	return frame
}

func stream(run Run, fault Fault, frame []byte, flush bool) error {
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	signal.Ignore(syscall.SIGPIPE)
	if err := save(runFile, run); err != nil {
		return err
	}
	// More than a pipe holds, so that stderr has to be drained.
	fmt.Fprint(os.Stderr, strings.Repeat("[0:00:01.5] [7]  INFO Camera configuring streams\n", 2000))
	out := bufio.NewWriterSize(os.Stdout, 2*len(frame))
	for n := 0; !run.Finished; n++ {
		failing := n == 3 && (fault == Stalls || fault == Cuts)
		if failing {
			_, _ = os.Stdout.Write(frame[:len(frame)/2])
		}
		if failing && fault == Cuts {
			return errors.New("failed to queue buffer")
		}
		for failing || fault == Silent {
			fmt.Fprintln(os.Stderr, "ERROR: Device timeout detected, attempting a restart!!!")
			time.Sleep(time.Second)
		}
		select {
		case <-interrupts:
			run.Finished = true // after one more frame, as buffers are still in flight
		case <-time.After(time.Duration(float64(time.Second) / run.FrameRate)):
		}
		_, err := out.Write(frame)
		if flush {
			err = out.Flush()
		}
		if err != nil {
			return err
		}
	}
	return save(runFile, run)
}
