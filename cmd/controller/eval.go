package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"example.org/saccade/camera/capture"
	"example.org/saccade/controller"
	"example.org/saccade/internal/app"
	"example.org/saccade/internal/app/cli"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/measure/boxes"
	"example.org/saccade/internal/measure/figure"
	"example.org/saccade/internal/measure/paper"
	"example.org/saccade/internal/measure/rig"
	"example.org/saccade/internal/measure/scenes"
	"example.org/saccade/internal/rig/config"
	"example.org/saccade/internal/sim"
	"example.org/saccade/internal/sim/mnist"
	"example.org/saccade/internal/train"
	"example.org/saccade/internal/train/experiment"
	"example.org/saccade/internal/train/scene"
	"example.org/saccade/models"
	"example.org/saccade/models/builtin"
)

type evalCommand struct {
	app.PackFlags
	sceneFlags
	Sim          bool             `help:"Measure calibration, aiming, pursuit, exploration and faults on the simulated rig, by default with the digits pack."`
	Scene        string           `placeholder:"FILE" help:"With --sim, a panorama for the rig to stand in."`
	Config       string           `placeholder:"FILE" help:"With --sim, a file whose [sim] section describes the rig."`
	Boxes        string           `placeholder:"FILE.csv" help:"Search the inputs for all targets, and count those of this file that are found. Its columns: frame (or file), label, x, y, width, height."`
	Inputs       []string         `arg:"" optional:"" name:"input" help:"With --boxes: a video, or pictures and folders of them."`
	Template     string           `placeholder:"CROP" help:"With --boxes, also look for this picture by OpenCV's template matching and ORB matching."`
	Size         controller.Sizes `placeholder:"MIN:MAX" help:"With --boxes, look only for targets of these sizes in pixels."`
	Pictures     string           `placeholder:"DIR" help:"Put these in the paper's display instead of digits: a subfolder of test pictures for each label."`
	Only         []string         `placeholder:"PART" help:"Only these of --scenes: cards, empty, monitor, films. Or of --sim: calibration, aim, pursuit, exploration, faults."`
	Experiment   string           `placeholder:"FILE" help:"Settings in TOML. Flags override them."`
	Trials       *int             `placeholder:"N" help:"Trials for each cell (1000), or with --sim of exploration (300)."`
	Contrast     []float64        `placeholder:"C" help:"The contrasts (0.7,0.5,0.3)."`
	Eccentricity []float64        `placeholder:"PX" help:"The eccentricities (the paper's nine, from 4 to 40)."`
	Absent       *float64         `placeholder:"SHARE" help:"The share of displays with no digit (0)."`
	Lens         bool             `help:"Add a camera's blur and noise."`
	Seed         *uint64          `placeholder:"N" help:"The same seed gives the same displays (1)."`
	HeldBack     bool             `help:"Use the digits and photographs that training holds back for tuning, not the test ones."`
	MNIST        string           `placeholder:"DIR" help:"With --held-back, the folder of MNIST's training files, if not that of make mnist."`
	Out          string           `placeholder:"DIR" help:"Also write the table, the JSON, every fixation as CSV and the plots here."`
}

// sceneFlags switch eval and bench from the paper's display to photographs.
type sceneFlags struct {
	Scenes bool   `help:"Use cards in photographs instead of the paper's display, and by default the digits pack. Needs make corpus."`
	Corpus string `placeholder:"DIR" help:"With --scenes, the folder of photographs and fonts, if not that of make corpus."`
}

func (c *evalCommand) Run(ctx context.Context) (err error) {
	if err := c.check(); err != nil {
		return cli.Usage(err)
	}
	recipe, err := experiment.RecipeIn(c.Experiment)
	if err != nil {
		return err
	}
	c.Models = cmp.Or(c.Models, string(recipe))
	usual := builtin.Clutter
	if c.Scenes || c.Sim || c.Boxes != "" || c.Pictures != "" {
		usual = builtin.Digits
	}
	flags := app.SearchFlags{PackFlags: c.PackFlags, All: c.Boxes != "", Size: c.Size}
	seeker, err := flags.OpenSeeker(usual)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, seeker.Eye().Close()) }()
	if c.Boxes != "" {
		return c.measureBoxes(ctx, seeker)
	}
	pack := seeker.Pack()
	job := paper.Job{Pack: pack, HeldBack: c.HeldBack, Fixations: io.Discard, Progress: os.Stderr}
	if c.Pictures != "" {
		err = job.ShowPictures(ctx, c.Pictures)
	} else {
		job.Digits, err = c.digits(pack.Manifest())
	}
	if err != nil {
		return err
	}
	switch job.Experiment, err = c.settings(pack.Manifest()); {
	case err != nil:
		return err
	case c.Scenes:
		return c.measureScenes(ctx, pack, job.Digits, job.Experiment)
	case c.Sim:
		return c.measureRig(ctx, pack, job.Digits, job.Experiment)
	case c.Out != "":
		return figure.RunInto(ctx, c.Out, job, c.print)
	}
	report, err := paper.Run(ctx, job)
	if err != nil {
		return err
	}
	return c.print(report)
}

func (c *evalCommand) print(report *paper.Report) error {
	if c.JSON {
		return report.WriteJSON(os.Stdout)
	}
	return report.WriteTable(os.Stdout)
}

func (c *evalCommand) check() error {
	switch {
	case len(slices.DeleteFunc([]bool{c.Scenes, c.Sim, c.Boxes != "", c.Pictures != ""}, func(given bool) bool { return !given })) > 1:
		return errors.New("give only one of --scenes, --sim, --boxes and --pictures")
	case c.Boxes != "" && (c.Experiment != "" || c.Trials != nil || c.Seed != nil):
		return errors.New("--experiment, --trials and --seed do not apply to --boxes")
	case (c.Boxes != "" || c.Pictures != "") && (c.HeldBack || c.MNIST != ""):
		return errors.New("--held-back and --mnist apply only to digits")
	case (c.Scenes || c.Sim || c.Boxes != "") && (c.Contrast != nil || c.Eccentricity != nil || c.Absent != nil || c.Lens || c.Out != ""):
		return errors.New("--contrast, --eccentricity, --absent, --lens and --out apply only to the paper's display")
	case !c.Sim && (c.Scene != "" || c.Config != ""):
		return errors.New("--scene and --config apply only to --sim")
	case c.Boxes == "" && (c.Inputs != nil || c.Template != "" || c.Size != controller.Sizes{}):
		return errors.New("inputs, --template and --size apply only to --boxes")
	case c.Boxes != "" && c.Inputs == nil:
		return errors.New("--boxes needs the video or the pictures that its rows are about")
	}
	var parts []string
	if c.Scenes {
		parts = scenes.Parts
	} else if c.Sim {
		parts = rig.Parts
	}
	for _, part := range c.Only {
		if !slices.Contains(parts, part) {
			return fmt.Errorf("--only takes %s with --scenes, and %s with --sim", strings.Join(scenes.Parts, ","), strings.Join(rig.Parts, ","))
		}
	}
	if c.Only == nil {
		c.Only = parts
	}
	return c.sceneFlags.check()
}

// settings lays the file over the pack's own settings, and the flags over that.
func (c *evalCommand) settings(m models.Manifest) (experiment.Experiment, error) {
	e := experiment.Reference.Default()
	e.Retina, e.Decision = m.Retina, m.Decision
	e, err := e.Over(c.Experiment)
	if err != nil {
		return e, err
	}
	if e.Retina != m.Retina {
		return e, fmt.Errorf("%s describes another retina than that of pack %s; train a pack from it and name that with --models", c.Experiment, m.Name)
	}
	cli.Override(&e.Eval.Trials, c.Trials)
	cli.Override(&e.Eval.Absent, c.Absent)
	cli.Override(&e.Seed, c.Seed)
	cli.Override(&e.Decision.MaxSaccades, c.MaxSaccades)
	e.Eval.Lens = e.Eval.Lens || c.Lens
	if c.Contrast != nil {
		e.Eval.Contrasts = c.Contrast
	}
	if c.Eccentricity != nil {
		e.Eval.Eccentricities = c.Eccentricity
	}
	if err := e.Check(); err != nil {
		return e, cli.Usage(err)
	}
	return e, nil
}

func (c *evalCommand) digits(m models.Manifest) ([]mnist.Digit, error) {
	if err := app.ReadsDigits(&m, "measure it with --boxes or --pictures, or run controller --sim --target"); err != nil {
		return nil, cli.Usage(err)
	}
	if !c.HeldBack {
		return mnist.Test()
	}
	digits, err := mnist.Training(c.MNIST)
	_, tune := train.HeldBack(digits)
	return tune, err
}

func (c *evalCommand) measureRig(ctx context.Context, pack *models.Pack, digits []mnist.Digit, e experiment.Experiment) error {
	settings, err := config.Load(c.Config)
	if err != nil {
		return err
	}
	world, picture, err := app.LoadScene(c.Scene, sim.Room)
	if err != nil {
		return err
	}
	if picture != nil || !pack.Manifest().Decision.AnySize() {
		return cli.Usagef("--sim needs a pack for targets of any size, and any --scene to be a panorama twice as wide as high")
	}
	job := rig.Job{
		Parts: c.Only, Spec: settings.Sim, World: world, Pack: pack, Opts: controller.Opts{Decision: e.Decision},
		Digits: digits, Seed: e.Seed, Trials: 300, Progress: os.Stderr,
		Report: func(f rig.Figure) error { return events.Writer{To: os.Stdout, JSON: c.JSON}.Write(f) },
	}
	cli.Override(&job.Trials, c.Trials)
	return rig.Run(ctx, job)
}

func (f *sceneFlags) check() error {
	if f.Corpus != "" && !f.Scenes {
		return errors.New("--corpus applies only to --scenes")
	}
	return nil
}

func (f *sceneFlags) load(ctx context.Context, pack *models.Pack, part scene.Part, digits []mnist.Digit) (*scene.Corpus, error) {
	if m := pack.Manifest(); !m.Decision.AnySize() {
		return nil, cli.Usagef("--scenes needs a pack for targets of any size, such as digits; %s reads one size", m.Name)
	}
	return scene.Load(ctx, f.Corpus, part, digits)
}

func (c *evalCommand) measureScenes(ctx context.Context, pack *models.Pack, digits []mnist.Digit, e experiment.Experiment) (err error) {
	part := scene.Test
	if c.HeldBack {
		part = scene.Tune
	}
	job := scenes.Job{Parts: c.Only, Pack: pack, Opts: controller.Opts{Decision: e.Decision}, Seed: e.Seed, Trials: e.Eval.Trials, Progress: os.Stderr}
	if job.Corpus, err = c.load(ctx, pack, part, digits); err != nil {
		return err
	}
	measures, err := scenes.Run(ctx, job)
	return cli.PrintAll(events.Writer{To: os.Stdout, JSON: c.JSON}, measures, err)
}

func (c *evalCommand) measureBoxes(ctx context.Context, seeker *controller.Seeker) error {
	m := seeker.Eye().Manifest()
	sheet, err := boxes.Read(c.Boxes, m.Labels)
	if err != nil {
		return err
	}
	var files []string
	for _, input := range c.Inputs {
		found, err := app.FilesIn(input)
		if err != nil {
			return err
		}
		files = append(files, found...)
	}
	baselines, err := c.baselines(sheet, m.Decision.Scan.Smallest)
	if err != nil {
		return err
	}
	results, err := sheet.Check(ctx, files, append([]boxes.Method{boxes.Pack(seeker)}, baselines...), os.Stderr)
	if left := len(files) - len(sheet.Pictures); err == nil && left > 0 {
		fmt.Fprintf(os.Stderr, "passed over %d of the inputs, which have no row; a row with no label says that nothing is there\n", left)
	}
	return cli.PrintAll(events.Writer{To: os.Stdout, JSON: c.JSON}, results, err)
}

// baselines returns OpenCV's methods for --template, over the sizes that the pack searches.
func (c *evalCommand) baselines(sheet *boxes.Sheet, smallest float64) ([]boxes.Method, error) {
	if c.Template == "" {
		return nil, nil
	}
	labels := sheet.Labels()
	if len(labels) > 1 {
		return nil, fmt.Errorf("--template shows one target, and %s has %d labels", sheet.Path, len(labels))
	}
	crop, err := capture.ReadPicture(c.Template)
	if err != nil {
		return nil, err
	}
	sizes := controller.Sizes{Min: cmp.Or(c.Size.Min, smallest, controller.LeastSize), Max: c.Size.Max}
	methods, err := boxes.Baselines(&crop, cmp.Or(labels...), sizes)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.Template, err)
	}
	return methods, nil
}
