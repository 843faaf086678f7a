package rpicam

import (
	"image"
	"regexp"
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
