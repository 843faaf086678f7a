package ffmpeg

import (
	"example.org/saccade/camera"
	"example.org/saccade/internal/native/opencv"
)

// matrix is the shares of red and blue in luma, from which chroma follows.
type matrix struct{ red, blue float64 }

var bt601 = matrix{0.299, 0.114}

// otherMatrices has them by the program's names. A video that names none is BT.601 to it, and so to us.
var otherMatrices = map[string]matrix{
	"bt709": {0.2126, 0.0722}, "bt2020nc": {0.2627, 0.0593}, "bt2020c": {0.2627, 0.0593}, "smpte240m": {0.212, 0.087},
}

// toBT601 changes a full-range frame in place. The program's scaler would go by way of RGB, which is slow.
func (m matrix) toBT601(f camera.Frame) {
	opencv.Remix(f, m.inBT601(1, 0), m.inBT601(0, 1))
}

// inBT601 returns the luma, Cb and Cr of a colour whose own luma is zero.
func (m matrix) inBT601(cb, cr float64) [3]float64 {
	red, blue := 2*(1-m.red)*cr, 2*(1-m.blue)*cb
	green := -(m.red*red + m.blue*blue) / (1 - m.red - m.blue)
	luma := bt601.red*red + (1-bt601.red-bt601.blue)*green + bt601.blue*blue
	return [3]float64{luma, (blue - luma) / (2 * (1 - bt601.blue)), (red - luma) / (2 * (1 - bt601.red))}
}
