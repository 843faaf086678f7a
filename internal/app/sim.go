package app

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"example.org/saccade/actuator"
	"example.org/saccade/camera/capture"
	"example.org/saccade/controller"
	"example.org/saccade/internal/app/cli"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/rig/config"
	"example.org/saccade/internal/sim"
	"example.org/saccade/internal/sim/mnist"
	"example.org/saccade/internal/sim/score"
	"example.org/saccade/internal/sim/simrig"
	"example.org/saccade/internal/train/labelled"
	"example.org/saccade/models"
)

// SimFlags describe what happens round a simulated rig.
type SimFlags struct {
	Scene    string      `placeholder:"FILE" help:"A panorama, twice as wide as high, for the rig to stand in. Any other picture hangs in front of it, in place of a target."`
	Target   string      `placeholder:"FILE|DIR" help:"Show a taught pack this picture, or those of this teaching folder, in place of cards. Not for calibrate."`
	Fault    []sim.Fault `placeholder:"KIND@START+LENGTH" help:"Such as stall@2s+1.5s. The kinds: bus, brown-out, no-power, pan-jam, tilt-jam, stall, drops, dark, passer-by, frozen, overlay."`
	RealTime bool        `help:"Run at the speed of a real rig, not as fast as can be."`
}

// runSim is --sim: it runs the live loop on a simulated rig, and scores each trial's first answer.
func (j *Job) runSim(ctx context.Context, s *session) error {
	setup, exhibits, err := j.planTrials(s.manifest())
	if err != nil {
		return err
	}
	j.RealTime = j.RealTime || j.Watched()
	stand, err := j.build(setup, j.Seed)
	if err != nil {
		return err
	}
	stand.CountFixations()
	if j.RealTime {
		stand.Loop.Pace = controller.Deadline(time.Now, controller.FrameBudget)
	}
	s.source = events.Source{Name: "sim"}
	stand.Loop.Seeker = s.seeker
	tally := score.Tally{All: j.All}
	series := simrig.Series{Stand: stand, Exhibit: exhibits, Trials: j.trials(), Follow: j.Follow}
	series.First = func(r controller.Result, truth []score.Target, known bool) error {
		if known {
			return s.printTrial(&tally, r, truth)
		}
		tally.AddUnscored(r)
		return s.printResult(r)
	}
	if series.Follow == 0 && (j.Motion != "still" || j.Watched()) {
		series.Follow = 5 * time.Second
	}
	if series.Follow > 0 {
		series.Later = s.printResult
	}
	err = s.runLoop(ctx, series.Begin(), printing{result: series.Score, fault: s.fault, sightings: series.Follow > 0})
	if err != nil && !cli.Ended(ctx, err) {
		return err
	}
	return j.printSummary(ctx, s, &tally, series.Misses)
}

// simulatedRig returns the rig of the settings' file. Without one it is the default
// rig, with the settings that a faultless calibration would give it.
func (j *Job) simulatedRig(world *sim.Panorama) (setup simrig.Setup, err error) {
	if j.Config == "" {
		setup = simrig.Known(sim.DefaultSpec, world)
		setup.Rig.Explorer = controller.NewExplorer(setup.Head)
		return setup, nil
	}
	setup = simSetup(j.settings, world)
	setup.Rig, err = j.settings.Rig(config.Simulated)
	return setup, err
}

// simSetup returns the rig of a file, with the file's settings for the controller.
func simSetup(settings config.Config, world *sim.Panorama) simrig.Setup {
	return simrig.Setup{Spec: settings.Sim, World: world, Board: settings.PCA9685Opts(), Orientation: settings.Camera.Orientation(), Head: settings.Head.Opts()}
}

func (f *SimFlags) build(setup simrig.Setup, seed uint64) (*simrig.Stand, error) {
	var clock actuator.Clock = new(sim.VirtualTime)
	if f.RealTime {
		clock = actuator.RealTime{}
	}
	stand, err := setup.Build(clock, seed)
	if err == nil {
		stand.Inject(f.Fault...)
	}
	return stand, err
}

// planTrials returns the rig, and what it is shown in each trial: a card or a taught target
// anywhere within reach or, straight ahead, the paper's display or the user's picture.
func (j *Job) planTrials(m *models.Manifest) (setup simrig.Setup, exhibits func(int, time.Duration) simrig.Exhibit, err error) {
	display := j.ShowDisplay || !m.Decision.AnySize()
	usual := sim.Room
	if display {
		usual = sim.Void
	}
	world, picture, err := LoadScene(j.Scene, usual)
	if err != nil {
		return setup, nil, err
	}
	if err := j.checkScene(m, picture != nil); err != nil {
		return setup, nil, cli.Usage(err)
	}
	if m.SeesColour() {
		world = world.InColour()
	}
	if setup, err = j.simulatedRig(world); err != nil {
		return setup, nil, err
	}
	setup.Rig.FixedEye = !j.Eye
	if display || picture != nil || !j.Eye {
		setup.Rig.Explorer = nil
	}
	targets, err := j.targets(m)
	if err != nil {
		return setup, nil, err
	}
	displays, err := j.Displays()
	return setup, func(trial int, now time.Duration) (e simrig.Exhibit) {
		rng, place := rand.New(rand.NewPCG(j.Seed, uint64(trial))), setup.Home()
		switch {
		case picture != nil:
			e = setup.Hang(*picture, nil)
			e.Unknown = true
		case display:
			shown := displays(trial)
			e = setup.Hang(sim.Target{Picture: shown.Picture}, score.Truth(shown.Targets, ""))
		case rng.Float64() < j.Absent:
			return e
		case setup.Rig.Explorer == nil || j.Motion != "still":
			e, place = targets(rng, trial), setup.InView(rng)
		default:
			e, place = targets(rng, trial), setup.Within(rng)
		}
		e.Path = simrig.Moving(j.Motion, place, now+time.Second, rng.Uint64())
		return e
	}, err
}

func (j *Job) checkScene(m *models.Manifest, hung bool) error {
	switch {
	case hung && (j.ShowDisplay || j.Absent > 0 || j.Target != ""):
		return errors.New("a --scene that is no panorama takes the target's place, so --target and the flags of a display do not apply")
	case j.Target != "" && j.ShowDisplay:
		return errors.New("give either --target or the flags of a display")
	case j.Target != "" && !m.Decision.AnySize():
		return fmt.Errorf("--target needs a pack for targets of any size; %s reads one size", m.Name)
	case j.Target == "" && !hung:
		return ReadsDigits(m, "name a picture of its target, or its teaching folder, with --target")
	}
	return nil
}

// targets returns what makes each trial's card, or takes the next of --target's
// pictures, which are shuffled.
func (j *Job) targets(m *models.Manifest) (func(rng *rand.Rand, trial int) simrig.Exhibit, error) {
	if j.Target == "" {
		digits, err := mnist.Test()
		return func(rng *rand.Rand, _ int) simrig.Exhibit { return simrig.NewCard(rng, digits) }, err
	}
	files, err := labelled.List(j.Target, m.Labels)
	if err != nil {
		return nil, err
	}
	const most = 500 // each takes 400 kB
	order := rand.New(rand.NewPCG(j.Seed, math.MaxUint64)).Perm(len(files))
	cutouts := make([]simrig.Exhibit, min(len(files), j.Trials, most))
	for i := range cutouts {
		if cutouts[i], err = simrig.ReadCutout(files[order[i]]); err != nil {
			return nil, err
		}
	}
	return func(rng *rand.Rand, trial int) simrig.Exhibit { return cutouts[trial%len(cutouts)].Sized(rng) }, nil
}

// LoadScene reads --scene. If that is no panorama, it returns the usual one and the picture.
func LoadScene(path string, usual func() *sim.Panorama) (*sim.Panorama, *sim.Target, error) {
	if path == "" {
		return usual(), nil, nil
	}
	picture, err := capture.ReadPicture(path)
	if err != nil {
		return nil, nil, err
	}
	if size := picture.Size(); size.X/2 != size.Y {
		return usual(), new(sim.NewTarget(picture.RGBA())), nil
	}
	return sim.NewPanorama(&picture), nil, nil
}
