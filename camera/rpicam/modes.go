package rpicam

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// mode is one way of reading the sensor.
type mode struct {
	size    image.Point
	view    image.Point // the part of the sensor that it covers
	bits    int
	packed  bool
	maxRate float64 // 0 if the list does not say
}

// commonBits is the depth that nearly every sensor offers, and is tuned for.
const commonBits = 10

// busyCrop stands for every mode's crop while another program has the camera. Such a
// list cannot tell the full view from a narrow one.
const busyCrop = "/65535x65535 crop"

// The parts of what --list-cameras prints:
//
//	0 : imx219 [3280x2464 10-bit RGGB] (/base/...)
//	    Modes: 'SRGGB10_CSI2P' : 640x480 [206.65 fps - (1000, 752)/1280x960 crop]
//	                             1640x1232 [41.85 fps - (0, 0)/3280x2464 crop]
var (
	cameraPattern = regexp.MustCompile(`(?m)^\d+ : `)
	formatPattern = regexp.MustCompile(`'[A-Z]+(\d*)(\w*)'`)
	modePattern   = regexp.MustCompile(`(\d+)x(\d+) \[(\S+) fps - \([^)]*\)/(\d+)x(\d+) crop\]`)
)

// parseModes returns the modes of the first camera in a list, which is the one
// that rpicam-vid opens.
func parseModes(list string) (modes []mode) {
	cameras := cameraPattern.Split(list, 3)
	if len(cameras) < 2 {
		return nil
	}
	var m mode
	for line := range strings.Lines(cameras[1]) {
		if format := formatPattern.FindStringSubmatch(line); format != nil {
			m.bits, m.packed = number(format[1]), format[2] == "_CSI2P"
		}
		field := modePattern.FindStringSubmatch(line)
		if field == nil {
			continue
		}
		m.size, m.view = image.Pt(number(field[1]), number(field[2])), image.Pt(number(field[4]), number(field[5]))
		if area(m.view) == 0 { // unknown, and then only the largest mode is sure to see everything
			m.view = m.size
		}
		if m.maxRate, _ = strconv.ParseFloat(field[3], 64); !(m.maxRate > 0) {
			m.maxRate = 0
		}
		if m.size.X >= widthStep && m.size.Y >= 2 && max(m.size.X, m.size.Y, m.view.X, m.view.Y) <= 1<<16 {
			modes = append(modes, m)
		}
	}
	return modes
}

// number reads digits that a pattern has matched, and gives 0 for none.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

func area(p image.Point) int { return p.X * p.Y }

// widthStep keeps rows free of padding. rpicam-vid pads them to 64 bytes up to the
// Pi 4 and to 128 on the Pi 5, and nothing in its output tells which.
const widthStep = 128

// maxShrink is the most that a Pi 5 scales a sensor mode down in hardware. Past it, rows come padded.
const maxShrink = 12

// plan is what rpicam-vid is asked for.
type plan struct {
	Opts // with the size and rate settled
	mode mode
}

// newPlan picks the smallest mode that has the full view and enough pixels, which
// is the quickest and gathers the most light a pixel. modes must not be empty.
func newPlan(o Opts, modes []mode) plan {
	o.FrameRate = cmp.Or(o.FrameRate, DefaultFrameRate)
	modes = fullView(modes)
	largest := slices.MaxFunc(modes, func(a, b mode) int { return a.size.X - b.size.X })
	shape := largest.view
	if o.Height != 0 {
		shape = image.Pt(o.Width, o.Height)
	}
	roundUp := func(width int) int { return min(width+widthStep-1, largest.size.X, maxSide) / widthStep * widthStep }
	o.Width = roundUp(cmp.Or(o.Width, DefaultWidth))

	rate := func(m mode) float64 { return min(o.FrameRate, cmp.Or(m.maxRate, o.FrameRate)) }
	oddness := func(m mode) int { return max(m.bits-commonBits, commonBits-m.bits) }
	modes = slices.DeleteFunc(modes, func(m mode) bool { return m.size.X < o.Width })
	best := slices.MinFunc(modes, func(a, b mode) int {
		return cmp.Or(cmp.Compare(rate(b), rate(a)), area(a.size)-area(b.size), oddness(a)-oddness(b))
	})
	o.FrameRate = rate(best)
	o.Width = max(o.Width, roundUp((best.size.X+maxShrink-1)/maxShrink))
	o.Height = 2 * max(int(math.Round(float64(o.Width*shape.Y)/float64(2*shape.X))), 1)
	o.Height = min(o.Height, largest.size.Y&^1)
	return plan{o, best}
}

// fullView returns the modes that see the most, give or take the few rows that binning loses.
func fullView(modes []mode) []mode {
	widest := slices.MaxFunc(modes, func(a, b mode) int { return area(a.view) - area(b.view) })
	return slices.DeleteFunc(slices.Clone(modes), func(m mode) bool { return float64(area(m.view)) < 0.99*float64(area(widest.view)) })
}

func (p plan) frameBytes() int { return p.Width * p.Height * 3 / 2 }

func (p plan) args() []string {
	packing := "U"
	if p.mode.packed {
		packing = "P"
	}
	args := []string{
		"--nopreview", "--timeout", "0", "--codec", "yuv420", "--flush", "--output", "-",
		"--mode", fmt.Sprintf("%d:%d:%d:%s", p.mode.size.X, p.mode.size.Y, cmp.Or(p.mode.bits, commonBits), packing),
		"--width", strconv.Itoa(p.Width), "--height", strconv.Itoa(p.Height),
		"--framerate", fmt.Sprintf("%.2f", p.FrameRate),
	}
	if p.Focus != 0 {
		args = append(args, "--lens-position", fmt.Sprintf("%.3f", 1/p.Focus)) // dioptres
	}
	if p.Shutter != 0 {
		args = append(args, "--shutter", strconv.FormatInt(p.Shutter.Microseconds(), 10))
	}
	return args
}
