package track

import (
	"image"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/controller/search"
	"example.org/saccade/controller/world"
	"example.org/saccade/models"
)

// scene shows a follower one target on the x axis, in glimpses that the test writes itself.
type scene struct {
	*Follower
	track  Track
	clock  Clock
	frames uint64 // since the find
	period time.Duration
}

func newScene(rate time.Duration) *scene {
	s, traits := &scene{period: time.Second / rate}, models.FromDetector(nil, "a", "b").Traits()
	s.Follower = NewFollower(traits, search.Opts{Decision: traits.Decision}, &s.clock)
	for range 20 {
		s.tick()
	}
	s.track = s.NewTrack(search.Answer{Guess: "a", Presence: 1, Gaze: camera.Gaze{Scale: 1}})
	return s
}

func (s *scene) tick() {
	s.clock.Tick(&camera.Frame{Seq: s.clock.Seq + 1, Time: s.clock.StreamTime + s.period})
}

// frame follows into the next frame, in which What has some log odds for the target, and some share for its label.
func (s *scene) frame(x, what, share float64) (verdict Verdict, looks int) {
	s.tick()
	s.frames++
	for s.Begin(&s.track); verdict == LookAgain; looks++ {
		g := models.Glimpse{Gaze: s.Gaze, Labels: []float64{share, 1 - share}, Presence: what, Offset: s.Gaze.To(camera.Gaze{X: x}), Zoom: -math.Log2(s.Gaze.Scale)}
		verdict = s.Step(&s.track, &g, world.View{Size: image.Pt(640, 480)})
	}
	return verdict, looks
}

func TestAFindIsConfirmedTheSoonerTheClearerItIs(t *testing.T) {
	for what, want := range map[float64]struct {
		Verdict
		frames uint64
	}{3: {Seen, 1}, 1: {Seen, 2}, 0.01: {Refuted, 5}, -3.5: {Refuted, 1}, -9: {Missed, 1}} {
		s, verdict := newScene(30), Undecided
		for verdict == Undecided {
			verdict, _ = s.frame(0, what, 1)
		}
		if verdict != want.Verdict || s.frames != want.frames || (s.track.Status == Confirmed) != (verdict == Seen) {
			t.Errorf("at log odds %v: verdict %v after %d frames, with status %v", what, verdict, s.frames, s.track.Status)
		}
	}
}

func TestSpeedAndTimeOutAreTheSameAtAnyFrameRate(t *testing.T) {
	const speed = 100
	for _, rate := range []time.Duration{1, 5, 30, 240} {
		s := newScene(rate)
		next := func() float64 { return speed * (time.Duration(s.frames+1) * s.period).Seconds() }
		s.frame(next(), 5, 1)
		if verdict, looks := s.frame(next(), 5, 1); verdict != Seen || looks != 1 || math.Abs(s.track.Velocity.X-speed) > 0.01 {
			t.Errorf("%d frames a second: verdict %v after %d looks, at %+v", rate, verdict, looks, s.track.Velocity)
		}
		firstMiss := s.clock.Now + s.period
		for lost := false; !lost; lost = s.track.Miss(&s.clock) {
			if verdict, _ := s.frame(next(), 5, 0.01); verdict != Missed || s.track.Confidence > 0.02 {
				t.Fatalf("another label has verdict %v and confidence %v", verdict, s.track.Confidence)
			}
		}
		if waited := s.clock.Now - firstMiss; waited < 90*time.Millisecond || waited > 90*time.Millisecond+s.period {
			t.Errorf("%d frames a second: lost %v after the first miss", rate, waited)
		}
	}
}

func TestAMissedTargetIsRecoveredOnlyFromItsLike(t *testing.T) {
	s, own, other := newScene(30), []float64{1, 0}, []float64{0, 1}
	for i, a := range []search.Answer{
		{Found: true, Gaze: camera.Gaze{X: 99, Scale: 1}, Labels: own},
		{Found: true, Gaze: camera.Gaze{X: 30, Scale: 2}, Labels: own},
		{Found: true, Gaze: camera.Gaze{X: 30, Scale: 1}, Labels: other},
		{Clues: models.Clues{What: 1}, Gaze: camera.Gaze{X: 30, Scale: 1}, Labels: own},
		{Clues: models.Clues{What: 3}, Gaze: camera.Gaze{X: 30, Scale: 1}, Labels: own},
	} {
		if recovered := s.Recover(&s.track, a); recovered != (i == 4) || recovered != (s.track.Gaze.X == 30) {
			t.Errorf("answer %d: recovered %v, at %v", i, recovered, s.track.Gaze)
		}
	}
}

func TestBurstsAndAHiccupLeaveTheTimeEven(t *testing.T) {
	var c Clock
	for i := range 90 {
		before := c.Now
		c.Tick(&camera.Frame{Seq: uint64(i), Captured: time.Unix(1, 0).Add(time.Duration(i/3*3+i/60*80) * time.Second / 60)})
		if step := (c.Now - before).Seconds() * 60; i > 30 && math.Abs(step-1) > 0.35 {
			t.Fatalf("frame %d comes %.2f periods after the last", i, step)
		}
	}
}

func TestTheKalmanFilterSmoothsASwingAndCatchesASwerve(t *testing.T) {
	const dt, noise, turns = 1.0 / 30, 0.25, 2 * math.Pi * 0.3
	rng, k := rand.New(rand.NewPCG(1, 1)), newKalman(0, noise)
	var angles, speeds float64
	for i := 1; i <= 600; i++ {
		sin, cos := math.Sincos(turns * float64(i) * dt)
		k.see(dt, 30*sin+noise*rng.NormFloat64(), noise)
		if i > 300 {
			angles, speeds = math.Hypot(angles, k.State[0]-30*sin), math.Hypot(speeds, k.State[1]-30*turns*cos)
		}
	}
	// The difference of two sightings would be 10° a second off.
	if angles, speeds = angles/math.Sqrt(300), speeds/math.Sqrt(300); angles > 0.8*noise || speeds > 2.5 {
		t.Errorf("RMS errors of %.2f° and %.2f° a second", angles, speeds)
	}
	for i := 1.0; i <= 4; i++ { // it was at 0, going right
		k.see(dt, -40*i*dt, noise)
	}
	if math.Abs(k.State[1]+40) > 15 {
		t.Errorf("four frames after a turn to -40° a second, the speed is %.1f", k.State[1])
	}
}
