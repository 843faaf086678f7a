package controller

import (
	"fmt"
	"math"

	"example.org/saccade/actuator"
	"example.org/saccade/camera"
	"example.org/saccade/controller/track"
)

// CommandKind says what a Command asks for.
type CommandKind string

// The kinds of command.
const (
	// Look gives up the target, turns the head to a place, and searches there first.
	Look CommandKind = "look"
	// Pause gives up the target, and neither searches nor moves until Unpause or Resume.
	Pause CommandKind = "pause"
	// Unpause ends a pause, and never a stop.
	Unpause CommandKind = "unpause"
	// Resume ends a pause, or a stop. After a stop the head starts from home.
	Resume CommandKind = "resume"
	// Home gives up the target, and starts again from home.
	Home CommandKind = "home"
	// Find sets the one label to look for, or with an empty one allows any.
	Find CommandKind = "find"
	// StopRig releases the servos. Nothing drives them again until Resume.
	StopRig CommandKind = "stop"
)

// The kinds that only a program can give, by the methods of those names. Check refuses them.
const (
	// Use gives up the target, and goes on with another seeker.
	Use CommandKind = "use"
	// Forget is Home, with no event for the target.
	Forget CommandKind = "forget"
)

// Command is an order from outside the loop.
type Command struct {
	Kind CommandKind
	X, Y float64 // for Look, in pixels
	// From is the head's pose in the picture that X and Y are of. Nil means the last frame's.
	From   *actuator.Pose
	Label  string  // for Find
	Seeker *Seeker // for Use
}

// Check reports whether a command from a user makes sense for some seeker and picture.
func (c Command) Check() error {
	switch c.Kind {
	case Look:
		if !(c.X >= 0 && c.Y >= 0) || math.IsInf(c.X+c.Y, 0) {
			return fmt.Errorf("(%v, %v) is not a place in the picture", c.X, c.Y)
		}
	case Pause, Unpause, Resume, Home, Find, StopRig:
	default:
		return fmt.Errorf("%q is not a command; there are look, pause, unpause, resume, home, find and stop", c.Kind)
	}
	return nil
}

// after returns the hold that a command leaves: Paused, Stopped or running.
func (c Command) after(hold State) State {
	switch {
	case c.Kind == Resume, c.Kind == Unpause && hold == Paused:
		return running
	case c.Kind == StopRig:
		return Stopped
	case c.Kind == Pause && hold != Stopped:
		return Paused
	}
	return hold
}

// obeyAll carries out a step's commands, up to the first that fails.
func (d *decider) obeyAll() error {
	for i, c := range d.step.Commands {
		if err := d.obey(c); err != nil {
			d.step.Commands = d.step.Commands[:i+1]
			return err
		}
	}
	return nil
}

func (d *decider) obey(c Command) error {
	fromProgram := c.Kind == Forget || c.Kind == Use && c.Seeker != nil
	if err := c.Check(); err != nil && !fromProgram {
		return err
	}
	before := d.Hold
	d.Hold = c.after(before)
	switch c.Kind {
	case StopRig:
		d.release()
		d.restartFromHome()
	case Home:
		d.restartFromHome()
	case Forget:
		d.forget()
	case Pause:
		d.cancelWork()
	case Unpause, Resume:
		if before == Paused && d.steering != nil {
			d.steering.ExploreSoon()
		}
	case Look:
		if d.View == (View{}) {
			return errNoPicture
		}
		d.cancelWork()
		d.Target.Status, d.Request = track.Removed, &request{Gaze: d.requestedGaze(c)}
	case Find:
		return d.find(c.Label)
	case Use:
		d.dropTargetAndExplore() // and not from home: a pack has often just been taught what the head sees
		d.use(c.Seeker)
	}
	return nil
}

// requestedGaze returns the gaze, in the world, for a target of a middling size at the pixel of a Look.
func (d *decider) requestedGaze(c Command) camera.Gaze {
	const share = 1.0 / 7 // of the picture's height
	gaze, view := camera.Gaze{X: c.X, Y: c.Y, Scale: d.middle().Scale}, d.View
	if d.seeker.Opts().AnySize() {
		gaze.Scale = share * float64(view.Size.Y) / d.seeker.traits.TargetHeight
	}
	if c.From != nil {
		view.Pose = *c.From
	}
	return view.World(gaze)
}

// find narrows the search to a label. A target with that label is kept.
func (d *decider) find(label string) error {
	narrowed, err := d.seeker.searchFor(label)
	if err != nil {
		return err
	}
	d.seeker.search = narrowed
	d.use(d.seeker)
	if !d.following() || label != "" && label != d.Target.Label {
		d.dropTargetAndExplore()
	}
	return nil
}

// use goes on with a seeker, or with its new options.
func (d *decider) use(s *Seeker) {
	d.seeker, d.follower = s, track.NewFollower(s.traits, s.Opts(), &d.Clock)
	d.searching.active, d.tentative = false, track.Track{}
}

// dropTargetAndExplore gives up the target for good, and lets the head explore again.
func (d *decider) dropTargetAndExplore() {
	d.cancelWork()
	d.Target = track.Track{}
	if d.steering != nil {
		d.steering.ExploreSoon()
	}
}
