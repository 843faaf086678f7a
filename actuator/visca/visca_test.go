package visca_test

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"example.org/saccade/actuator"
	"example.org/saccade/actuator/visca"
	"example.org/saccade/actuator/visca/viscatest"
	"example.org/saccade/internal/process/must"
)

func connect(t *testing.T, server *viscatest.Camera, opts visca.Opts) *visca.Camera {
	t.Helper()
	camera := must.Get(visca.New(server.Address(), opts))
	t.Cleanup(func() { camera.Close() })
	return camera
}

// slow returns a camera whose moves outlast a test.
func slow(t *testing.T, adjust func(*viscatest.Model)) (*viscatest.Camera, *visca.Camera) {
	t.Helper()
	model := viscatest.Common
	model.FullSpeed = 2
	if adjust != nil {
		adjust(&model)
	}
	server := viscatest.Start(t, model)
	return server, connect(t, server, visca.DefaultOpts)
}

func degrees(pan, tilt float64) actuator.Angles {
	return actuator.Angles{actuator.Angle(pan), actuator.Angle(tilt)}
}

func wantGoal(t *testing.T, server *viscatest.Camera, pan, tilt float64) {
	t.Helper()
	if got := server.State().Goal; math.Hypot(got[0]-pan, got[1]-tilt) > 0.05 {
		t.Errorf("the camera is going to %v, want %v, %v", got, pan, tilt)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got %v, want an error with %q", err, part)
	}
}

var refusals = []viscatest.Answer{viscatest.NotPossible, viscatest.AcceptThenRefuse}

func TestSetReplacesAMoveUnderWay(t *testing.T) {
	for _, answer := range append(refusals, viscatest.Obey, viscatest.BufferFull) {
		server, camera := slow(t, func(m *viscatest.Model) { m.WhileMoving = answer })
		for _, pan := range []float64{100, -100, 50} {
			must.Do(t, camera.Set(degrees(pan, 20)))
			wantGoal(t, server, pan, 20)
			must.Do(t, camera.Check())
			if !server.State().Moving {
				t.Errorf("answer %d: Set waited for the move, or ended it", answer)
			}
		}
	}
}

func TestARefusedPositionIsOutOfReach(t *testing.T) {
	for _, answer := range append(refusals, viscatest.SyntaxError) {
		server, camera := slow(t, func(m *viscatest.Model) { m.Reach[1], m.BeyondReach = 30, answer })
		for _, pan := range []float64{0, 40} { // before any move, and during one
			if pan != 0 {
				must.Do(t, camera.Set(degrees(pan, 0)))
			}
			if err := camera.Set(degrees(10, -60)); !errors.Is(err, actuator.ErrOutOfReach) {
				t.Errorf("answer %d: got %v", answer, err)
			}
			wantGoal(t, server, pan, 0)
			must.Do(t, camera.Check())
		}
	}
}

func TestStandbyIsNotOutOfReach(t *testing.T) {
	server, camera := slow(t, nil)
	server.SetStandby(true)
	err := camera.Set(degrees(10, 0))
	if wantError(t, err, "standby"); errors.Is(err, actuator.ErrOutOfReach) {
		t.Errorf("got %v", err)
	}
	server.SetStandby(false)
	must.Do(t, camera.Set(degrees(10, 0)))
}

func TestCheckNoticesAMoveThatEndedShort(t *testing.T) {
	server, camera := slow(t, func(m *viscatest.Model) { m.FullSpeed, m.Reach[1], m.BeyondReach = 1e6, 30, viscatest.Obey })
	must.Do(t, camera.Set(degrees(0, 60)))
	for server.State().Moving {
		time.Sleep(time.Millisecond)
	}
	wantError(t, camera.Check(), "tilt 30.0°, not pan 0.0°, tilt 60.0°")
}

// Each fault strikes each request of a whole life in turn, on a camera that must
// be cancelled before every move.
func TestFaultAtAnyMoment(t *testing.T) {
	for fault := viscatest.LoseRequest; fault <= viscatest.Garble; fault++ {
		t.Run(fmt.Sprint("fault ", fault), func(t *testing.T) {
			t.Parallel()
			for moment, struck := 0, true; struck; moment++ {
				model := viscatest.Common
				model.FullSpeed, model.WhileMoving = 2, viscatest.NotPossible
				server := viscatest.Start(t, model)
				server.SetSequence(1000)
				server.Inject(append(make([]viscatest.Fault, moment), fault)...)
				camera := connect(t, server, visca.DefaultOpts)
				for _, pan := range []float64{100, -100} {
					must.Do(t, camera.Set(degrees(pan, 20)))
					wantGoal(t, server, pan, 20)
				}
				must.Do(t, camera.Check())
				must.Do(t, camera.Release())
				if server.State().Moving {
					t.Errorf("at request %d: still moving after Release", moment)
				}
				struck = server.State().FaultsLeft == 0
			}
		})
	}
}

func TestALateAcceptanceIsNotTakenForTheNextMoves(t *testing.T) {
	server, camera := slow(t, nil)
	// The first move's acceptance comes during the second try, whose own is then stale.
	server.Inject(viscatest.DelayReply, viscatest.DelayReply, viscatest.DuplicateReply, viscatest.LoseRequest)
	for _, pan := range []float64{100, -100} {
		must.Do(t, camera.Set(degrees(pan, 0)))
		wantGoal(t, server, pan, 0)
	}
}

func TestSequenceIsResetWhenAnotherControllerMovesIt(t *testing.T) {
	server, camera := slow(t, nil)
	server.SetSequence(1 << 20)
	must.Do(t, camera.Set(degrees(10, 0)))
	wantGoal(t, server, 10, 0)

	server.SetSequence(1 << 20)
	if must.Do(t, camera.Release()); server.State().Moving {
		t.Error("still moving after Release")
	}
}

func TestSpeedCode(t *testing.T) {
	for wanted, want := range map[actuator.Speed][2]float64{
		400: {120, 120}, 60: {60, 60}, 59: {55, 54}, 1: {5, 6},
	} {
		model, opts := viscatest.Common, visca.DefaultOpts
		model.FullSpeed, opts.FullSpeed, opts.MaxSpeed = 120, 120, wanted
		server := viscatest.Start(t, model)
		must.Do(t, connect(t, server, opts).Set(degrees(90, 45)))
		if got := server.State().Speed; got != want {
			t.Errorf("at most %v: got %v, want %v", wanted, got, want)
		}
	}
}

func TestLocalPort(t *testing.T) {
	server, first := slow(t, nil)
	opts := visca.DefaultOpts
	opts.LocalPort = server.State().Peer.Port()
	_, err := visca.New(server.Address(), opts)
	wantError(t, err, "local port")

	must.Do(t, first.Close())
	connect(t, server, opts)
	if got := server.State().Peer.Port(); got != opts.LocalPort {
		t.Errorf("sent from port %d, want %d", got, opts.LocalPort)
	}
}

func TestBadOpts(t *testing.T) {
	for name, spoil := range map[string]func(*visca.Opts){
		"negative scale": func(o *visca.Opts) { o.CountsPerDegree = -1 },
		"over 16 bits":   func(o *visca.Opts) { o.CountsPerDegree = 200 },
		"NaN speed":      func(o *visca.Opts) { o.MaxSpeed = actuator.Speed(math.NaN()) },
		"infinite speed": func(o *visca.Opts) { o.FullSpeed = actuator.Speed(math.Inf(1)) },
		"falling reach":  func(o *visca.Opts) { o.Reach[1].Min = actuator.Angle(91) },
	} {
		opts := visca.DefaultOpts
		if spoil(&opts); opts.Check() == nil {
			t.Errorf("%s: accepted", name)
		}
	}
}

func TestParseAddress(t *testing.T) {
	for text, want := range map[string]string{
		"camera.example": "camera.example:52381", "192.0.2.1:1259": "192.0.2.1:1259",
		"[2001:db8::1]": "[2001:db8::1]:52381", "[2001:db8::1]:9": "[2001:db8::1]:9",
	} {
		if got, err := visca.ParseAddress(text); err != nil || got.String() != want {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", ":1", "a:", "a:0", "a:65536", "a:http", "a/b", "a b", "2001:db8::1", "me:secret@a"} {
		if got, err := visca.ParseAddress(text); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}
