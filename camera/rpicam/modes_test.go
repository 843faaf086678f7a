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
