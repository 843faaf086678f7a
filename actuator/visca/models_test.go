package visca_test

import (
	"fmt"
	"math"
	"slices"
	"sync"
	"testing"
	"time"

	"example.org/saccade/actuator"
	"example.org/saccade/actuator/visca"
	"example.org/saccade/actuator/visca/viscatest"
	"example.org/saccade/internal/process/must"
)

// wantObedience steers a slow camera about, and stops it in mid-move.
func wantObedience(t *testing.T, server *viscatest.Camera, camera *visca.Camera) {
	t.Helper()
	for _, pan := range []float64{100, -100, 50, -50} {
		must.Do(t, camera.Set(degrees(pan, 10)))
		wantGoal(t, server, pan, 10)
		must.Do(t, camera.Check())
	}
	must.Do(t, camera.Release())
	if state := server.State(); state.Moving || state.Hurried > 0 {
		t.Errorf("after Release: %+v", state)
	}
}

func TestOddRepliesNeedNoSetting(t *testing.T) {
	for name, quirk := range map[string]func(*viscatest.Model){
		"to a fixed port":              func(m *viscatest.Model) { m.FixedPort = true },
		"from another port":            func(m *viscatest.Model) { m.OtherPort = true },
		"to a fixed port from another": func(m *viscatest.Model) { m.FixedPort, m.OtherPort = true, true },
		"all numbered 1":               func(m *viscatest.Model) { m.Unnumbered = true },
		"all numbered 1, and refusals": func(m *viscatest.Model) { m.Unnumbered, m.WhileMoving = true, viscatest.AcceptThenRefuse },
		"A0 41 FF":                     func(m *viscatest.Model) { m.OddAcceptance = true },
		"none about its version":       func(m *viscatest.Model) { m.Terse = true },
		"none to a cancel":             func(m *viscatest.Model) { m.IgnoresCancel = true },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server, camera := slow(t, quirk)
			wantObedience(t, server, camera)
		})
	}
}

func TestOldRepliesWithNoNumberDoNotHideAReset(t *testing.T) {
	t.Parallel()
	server, camera := slow(t, func(m *viscatest.Model) { m.Unnumbered, m.FullSpeed = true, 1e6 })
	must.Do(t, camera.Set(degrees(30, 0)))
	for server.State().Moving {
		time.Sleep(time.Millisecond)
	}
	server.Inject(viscatest.DuplicateReply)
	must.Do(t, camera.Check())
	server.Reboot()
	time.Sleep(time.Second) // as a camera that is on its way may take that long to turn round
	wantError(t, camera.Check(), "has not kept to its last move")
}

// Two drivers share nothing but the kernel, as two processes do.
func TestTwoCamerasThatAnswerToOnePort(t *testing.T) {
	t.Parallel()
	model := viscatest.Sony
	model.FullSpeed = 2
	first := viscatest.Start(t, model)
	model.OtherPort = true
	servers := []*viscatest.Camera{first, first.StartNeighbour(t, model)}
	cameras := []*visca.Camera{connect(t, servers[0], visca.DefaultOpts), connect(t, servers[1], visca.DefaultOpts)}
	var both sync.WaitGroup
	for i := range servers {
		both.Go(func() { t.Run(fmt.Sprint(i), func(t *testing.T) { wantObedience(t, servers[i], cameras[i]) }) })
	}
	both.Wait()
}

func TestASonyIsReleasedWhileASuspendedProcessHasItsPort(t *testing.T) {
	t.Parallel()
	server, suspended := slow(t, func(m *viscatest.Model) { *m = viscatest.Sony; m.FullSpeed = 2 })
	must.Do(t, suspended.Set(degrees(100, 0)))
	other := connect(t, server, visca.DefaultOpts)
	if must.Do(t, other.Release()); server.State().Moving {
		t.Error("still moving after Release")
	}
	must.Do(t, other.Close())
	time.Sleep(viscatest.Sony.Pause) // which the first cannot know to be due
	wantObedience(t, server, suspended)
}

func TestASonyIsGivenItsPauses(t *testing.T) {
	for _, answer := range append(refusals, viscatest.Obey) {
		t.Run(fmt.Sprint("answer ", answer), func(t *testing.T) {
			t.Parallel()
			server, camera := slow(t, func(m *viscatest.Model) {
				m.Version, m.Pause, m.WhileMoving = "\x00\x01\xFF\xFF\x00\x00\x02", viscatest.Sony.Pause, answer
			})
			wantObedience(t, server, camera)
			must.Do(t, camera.Set(degrees(20, 0))) // straight after a cancel
			wantGoal(t, server, 20, 0)

			must.Do(t, connect(t, server, visca.DefaultOpts).Release()) // straight after another process's move
			if state := server.State(); state.Moving || state.Hurried > 0 {
				t.Errorf("after Release: %+v", state)
			}
		})
	}
}

func TestASonyIsGivenItsPauseAfterALostAcceptance(t *testing.T) {
	t.Parallel()
	server, camera := slow(t, func(m *viscatest.Model) {
		*m = viscatest.Sony
		m.FullSpeed, m.WhileMoving, m.FixedPort = 2, viscatest.NotPossible, false
	})
	server.Inject(viscatest.LoseReply) // so the move is refused when it is sent again
	must.Do(t, camera.Set(degrees(100, 0)))
	if state := server.State(); state.Hurried > 0 {
		t.Errorf("got %+v", state)
	}
}

func TestReleaseFailsIfTheCameraGoesOn(t *testing.T) {
	t.Parallel()
	server, camera := slow(t, func(m *viscatest.Model) { m.IgnoresCancel, m.WhileMoving = true, viscatest.NotPossible })
	must.Do(t, camera.Set(degrees(100, 0)))
	wantError(t, camera.Release(), "still turning")
	if !server.State().Moving {
		t.Error("it has stopped after all")
	}
}

func TestASonysScaleAndReachNeedNoSetting(t *testing.T) {
	for flipped, tilts := range map[bool][2]float64{false: {-20, 90}, true: {-90, 20}} {
		t.Run(fmt.Sprint("flipped ", flipped), func(t *testing.T) {
			t.Parallel()
			model := viscatest.Sony
			model.Flipped, model.FixedPort = flipped, false
			server := viscatest.Start(t, model)
			camera := connect(t, server, visca.DefaultOpts)
			if got := camera.Traits().Reach[1]; got.Min != actuator.Angle(tilts[0]) || got.Max != actuator.Angle(tilts[1]) {
				t.Errorf("it tilts over %v, want %v", got, tilts)
			}
			for i, way := range []float64{-1, 1} {
				must.Do(t, camera.Set(degrees(way*180, way*180)))
				wantGoal(t, server, way*170, tilts[i])
			}
		})
	}
}

func TestAPassingLossDoesNotChangeASonysScale(t *testing.T) {
	lose := func(after, lost int) []viscatest.Fault {
		return append(make([]viscatest.Fault, after), slices.Repeat([]viscatest.Fault{viscatest.LoseRequest}, lost)...)
	}
	for name, faults := range map[string][]viscatest.Fault{
		"of its version": lose(2, 5), "of its flip": lose(3, 5), "twice": append(lose(2, 5), lose(2, 2)...),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			model := viscatest.Sony
			model.FixedPort = false
			server := viscatest.Start(t, model)
			server.Inject(faults...)
			must.Do(t, connect(t, server, visca.DefaultOpts).Set(degrees(30, -90)))
			wantGoal(t, server, 30, -20)
		})
	}
}

// A calibration holds only on the scale that it was made with.
func TestSettingsOutrankASonysOwnFigures(t *testing.T) {
	t.Parallel()
	server := viscatest.Start(t, viscatest.Sony)
	opts := visca.DefaultOpts
	opts.CountsPerDegree, opts.FullSpeed, opts.MaxSpeed = 25.6, 200, 100
	opts.Reach[0].Max = actuator.Angle(60)
	must.Do(t, connect(t, server, opts).Set(degrees(100, -90)))
	wantGoal(t, server, 30, -20)
	if got := server.State().Speed; math.Abs(got[0]-50.5) > 0.01 {
		t.Errorf("it turns at %v", got)
	}
}

func TestFiveDigitPositionsAreRefusedByName(t *testing.T) {
	model := viscatest.Common
	model.FiveDigits = true
	_, err := visca.New(viscatest.Start(t, model).Address(), visca.DefaultOpts)
	wantError(t, err, "five digits")
}
