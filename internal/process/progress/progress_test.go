package progress_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"example.org/saccade/internal/process/progress"
)

func TestALogGetsAFewPlainLines(t *testing.T) {
	for step, lines := range map[time.Duration]int{time.Millisecond: 1, time.Second: 10} {
		synctest.Test(t, func(t *testing.T) {
			var counted, shared strings.Builder
			count, share := progress.New(&counted, "trials", 1000), progress.Share(&shared, 1000)
			for i := range 1000 {
				time.Sleep(step)
				share.Describe("trials")
				_, _, _ = count.Add(1), share.Set(i+1), share.Clear()
			}
			rest, announced := strings.CutPrefix(counted.String(), "0% after 0s: trials\n")
			if !announced {
				t.Errorf("the start is not told: %.50q", rest)
			}
			for _, log := range []string{rest, shared.String()} {
				last := "100% after " + (1000 * step).String() + ": trials\n"
				if strings.ContainsAny(log, "\r\x1b") || strings.Count(log, "\n") != lines || !strings.HasSuffix(log, last) {
					t.Errorf("%.300q", log)
				}
			}
		})
	}
}
