package rpicamtest

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"os/signal"
	"slices"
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

type mode struct {
	bits, width, height int
	rate                float64
	viewW, viewH        int // centred on the sensor
}

// The last mode of each sensor is its full resolution.
var sensors = map[string][]mode{
	"ov5647": {
		{10, 640, 480, 58.92, 2560, 1920}, {10, 1296, 972, 43.25, 2592, 1944},
		{10, 1920, 1080, 30.62, 1928, 1080}, {10, 2592, 1944, 15.63, 2592, 1944},
	},
	"imx219": {
		{8, 640, 480, 206.65, 1280, 960}, {8, 1640, 1232, 83.7, 3280, 2464},
		{10, 640, 480, 206.65, 1280, 960}, {10, 1640, 1232, 41.85, 3280, 2464},
		{10, 1920, 1080, 47.57, 1920, 1080}, {10, 3280, 2464, 21.19, 3280, 2464},
	},
	"imx708": {{10, 1536, 864, 120.13, 3072, 1728}, {10, 2304, 1296, 56.03, 4608, 2592}, {10, 4608, 2592, 14.35, 4608, 2592}},
	"imx477": {
		{10, 1332, 990, 120.05, 2664, 1980}, {12, 2028, 1080, 50.03, 4056, 2160},
		{12, 2028, 1520, 40.01, 4056, 3040}, {12, 4056, 3040, 10, 4056, 3040},
	},
}

func printCamera(index int, name string, busy bool) {
	modes := sensors[name]
	full := modes[len(modes)-1]
	fmt.Printf("%d : %s [%dx%d %d-bit RGGB] (/base/soc/i2c0mux/i2c@1/%[2]s@10)\n", index, name, full.width, full.height, full.bits)
	for i, m := range modes {
		label, format := "", ""
		if i == 0 {
			label = "Modes:"
		}
		if i == 0 || m.bits != modes[i-1].bits {
			if format = fmt.Sprintf("'SRGGB%d_CSI2P' :", m.bits); m.bits == 8 {
				format = "'SRGGB8' :"
			}
		}
		crop := fmt.Sprintf("(%d, %d)/%dx%d", (full.width-m.viewW)/2, (full.height-m.viewH)/2, m.viewW, m.viewH)
		if busy {
			crop = "(65535, 65535)/65535x65535"
		}
		fmt.Printf("%10s %17s %dx%d [%.2f fps - %s crop]\n", label, format, m.width, m.height, m.rate, crop)
	}
	fmt.Println()
}

// nearest picks a mode by its size and depth, with no regard for its view.
func nearest(modes []mode, width, height, bits int) mode {
	distance := func(m mode) int {
		return int(math.Abs(float64(m.width-width)) + math.Abs(float64(m.height-height)) + math.Abs(float64(m.bits-bits)))
	}
	return slices.MinFunc(modes, func(a, b mode) int { return distance(a) - distance(b) })
}
