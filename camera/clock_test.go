package camera

import (
	"math/rand/v2"
	"testing"
	"time"
)

func TestCapturedFollowsASoundClockAndIgnoresAWrongOne(t *testing.T) {
	const period, frames = 40 * time.Millisecond, 5000
	sound := func(n int) time.Duration { return time.Hour + time.Duration(n)*period }
	random := rand.New(rand.NewPCG(1, 2))
	jitter := func(n int) time.Duration {
		return time.Duration(n%10) * time.Duration(random.IntN(4000)) * time.Microsecond
	}
	steady := func(int) time.Duration { return 0 }
	for name, c := range map[string]struct {
		reads, delay func(n int) time.Duration
		settled      int // from this frame on, Captured is the time of taking
	}{
		"jitter":          {sound, jitter, 0},
		"a second's halt": {sound, func(n int) time.Duration { return max(time.Second-time.Duration((n+100)%200)*(period-1), 0) }, 0},
		"a slow crystal":  {func(n int) time.Duration { return sound(n) / 1001 * 1000 }, jitter, 0},
		"no clock":        {func(int) time.Duration { return 0 }, steady, 0},
		"a reset":         {func(n int) time.Duration { return sound(n % 700) }, jitter, 0},
		"a leap":          {func(n int) time.Duration { return sound(n + n/700*9000) }, jitter, 0},
		"twice the speed": {func(n int) time.Duration { return 2 * sound(n) }, steady, 0},
		"half the speed":  {func(n int) time.Duration { return sound(n) / 2 }, steady, 110},
	} {
		var clock streamClock
		var before time.Time
		for n := range frames {
			taken := time.Unix(1e9, 0).Add(time.Duration(n) * period)
			arrived := taken.Add(c.delay(n))
			captured := clock.captured(c.reads(n), arrived)
			if !captured.After(before) || captured.After(arrived) || n >= c.settled && captured.Sub(taken).Abs() > 3*time.Millisecond {
				t.Fatalf("%s: frame %d is stamped %v after it was taken, and %v after the last", name, n, captured.Sub(taken), captured.Sub(before))
			}
			before = captured
		}
	}
}
