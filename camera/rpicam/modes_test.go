package rpicam

import (
	"strings"
	"testing"
)

func TestUnusualLists(t *testing.T) {
	for list, want := range map[string]string{
		// A monochrome sensor, from a build that prints no depth in the heading.
		"0 : mono [1456x1088] (/base/a)\n    Modes: 'R10_CSI2P' : 1456x1088 [60.38 fps - (0, 0)/1456x1088 crop]\n": "--mode 1456:1088:10:P --width 640 --height 478 --framerate 30.00",
		// Neither rates nor crops are known.
		"0 : new [4000x3000] (/base/b)\n    Modes: 'SRGGB12' : 800x600 [nan fps - (0, 0)/0x0 crop]\n" +
			"        4000x3000 [nan fps - (65535, 65535)/0x0 crop]\n": "--mode 4000:3000:12:U --width 640 --height 480 --framerate 30.00",
	} {
		if got := strings.Join(newPlan(Opts{}, parseModes(list)).args(), " "); !strings.HasSuffix(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// FuzzModes checks that any list of modes gives frames that the sensor can fill, with
// rows free of padding and sides that YUV420 can halve.
func FuzzModes(f *testing.F) {
	const head = "0 : imx219 [3280x2464 10-bit RGGB] (/base/a)\n    Modes: 'SRGGB10_CSI2P' : "
	for _, list := range []string{
		"No cameras available!",
		head + "640x480 [206.65 fps - (1000, 752)/1280x960 crop]\n 1640x1232 [41.85 fps - (0, 0)/3280x2464 crop]\n",
		head + "800x600 [nan fps - (0, 0)/0x0 crop]\n1 : other\n 4000x3000 [inf fps - (0, 0)/0x0 crop]\n",
		head + "130x2 [1e-9 fps - (0, 0)/1x65535 crop]\n",
		head + "640x1 [30 fps - (0, 0)/640x1 crop]\n",
		head + "640x480 [30 fps - (0, 0)/4294967296x4294967295 crop]\n",
	} {
		f.Add(list, uint16(0), uint16(0))
		f.Add(list, uint16(1920), uint16(1080))
	}
	f.Fuzz(func(t *testing.T, list string, width, height uint16) {
		modes, opts := parseModes(list), Opts{Width: int(width), Height: int(height)}
		if len(modes) == 0 || opts.Check() != nil {
			return
		}
		p := newPlan(opts, modes)
		if p.Width < widthStep || p.Width%widthStep != 0 || p.Width > min(p.mode.size.X, maxSide) ||
			p.Height < 2 || p.Height%2 != 0 || p.Height > 1<<16 || !(p.FrameRate > 0 && p.FrameRate <= DefaultFrameRate) {
			t.Fatalf("%+v", p)
		}
	})
}
