package rpicamtest

import (
	"fmt"
	"math"
	"slices"
)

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
