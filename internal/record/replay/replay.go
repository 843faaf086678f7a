// Package replay runs a recording through controller.Loop, and compares the decisions.
package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"
	"time"

	"example.org/saccade/controller"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/record"
	"example.org/saccade/models"
)

// FrameRate is that at which frames that came from files are shown.
const FrameRate = 30

// Opts says how to replay.
type Opts struct {
	// Open makes each seeker that the replay needs. They are the caller's to close.
	Open func(*models.Pack, controller.Opts) (*controller.Seeker, error)
	// Pack, if not nil, takes the place of every pack of the recording.
	Pack *models.Pack
	// KeepGoing goes on after a difference.
	KeepGoing bool
}

// Player replays one recording.
type Player struct {
	// Loop may be given its Observers before Run.
	Loop controller.Loop
	// Failed, if not nil, is told of an error that ends the loop. That is a decision like any other.
	Failed func(error)

	opts    Opts
	reader  *record.Reader
	search  record.Search // that the recorded loop had
	step    *record.Step  // under way
	moves   int           // that the head has been given in that step
	failed  bool          // it has ended the loop
	outcome Outcome
	elapsed time.Duration
}

// errDiffers ends the loop at a difference.
var errDiffers = errors.New("a decision differs")

// New returns a player at the start of a recording.
func New(r *record.Reader, o Opts) (p *Player, err error) {
	p = &Player{opts: o, reader: r, outcome: Outcome{Event: "replay"}}
	if p.Loop.Seeker, err = p.open(r.Header.Search); err != nil {
		return nil, err
	}
	if rig := r.Header.Rig; rig != nil {
		p.Loop.Rig = rig.With(head{p, rig.Head.Opts()})
	}
	// Only a search that the clock cut short is cut here. Another pack may take the rest as far as it needs.
	p.Loop.Source, p.Loop.Pace = source{p}, func(fixations int) bool { return !p.step.Cut || fixations < p.step.Fixations }
	return p, nil
}

func (p *Player) open(s record.Search) (_ *controller.Seeker, err error) {
	pack := p.opts.Pack
	if p.search = s; pack == nil {
		if pack, err = p.reader.Pack(s.Pack); err != nil {
			return nil, fmt.Errorf("its copy of the pack %q, in %q: %w; name a pack with --models", s.Pack.Name, s.Pack.Folder, err)
		}
	}
	return p.opts.Open(pack, s.Opts(new(pack.Manifest())))
}

// Run replays with a function that runs a loop, as (*controller.Loop).Run does. Its
// error is about the recording or the replay; a difference is in the outcome.
func (p *Player) Run(ctx context.Context, run func(context.Context, *controller.Loop) error) (Outcome, error) {
	p.Loop.Observers = append(p.Loop.Observers, p.judge)
	switch err := run(ctx, &p.Loop); {
	case p.failed:
		if p.Failed != nil {
			p.Failed(err)
		}
		if p.outcome.First == nil {
			return p.outcome, p.expectEnd()
		}
	case err != nil && !errors.Is(err, errDiffers):
		return p.outcome, err
	case p.outcome.Frames == 0 && p.outcome.First == nil:
		return p.outcome, errors.New("it holds no frames at all")
	}
	return p.outcome, nil
}

// expectEnd checks that the recording ends where its loop did.
func (p *Player) expectEnd() error {
	if _, err := p.reader.Next(); !errors.Is(err, io.EOF) {
		return cmp.Or(err, errors.New("it goes on after the loop's failure"))
	}
	p.ended()
	return nil
}

func (p *Player) ended() {
	if p.outcome.End = p.reader.End; p.reader.Unkept > 0 {
		p.outcome.Gaps, p.outcome.Missing = p.outcome.Gaps+1, p.outcome.Missing+p.reader.Unkept
	}
}

func (p *Player) judge(s *controller.Step) error {
	o := &p.outcome
	p.failed, p.moves = s.Err != nil, 0
	difference, deviation := compare(p.step, record.Decisions(s))
	o.Decisions, o.Deviation = o.Decisions+len(p.step.Decisions), max(o.Deviation, events.Round(deviation, 3))
	if difference != nil {
		o.Differing, o.First = o.Differing+1, cmp.Or(o.First, difference)
	} else if t := p.step.Target; t != nil {
		// Each look starts from the last, so another processor's rounding would otherwise grow to a pixel or two.
		p.Loop.Correct(t.In(s))
	}
	return nil
}

// advance goes to the next step, and gives the loop all that comes before its frame.
func (p *Player) advance() error {
	if p.outcome.First != nil && !p.opts.KeepGoing {
		return errDiffers
	}
	step, err := p.reader.Next()
	if errors.Is(err, io.EOF) {
		p.ended()
	}
	if err != nil {
		return err
	}
	if err := p.prepare(step); err != nil {
		return fmt.Errorf("step %d: %w", step.Index, err)
	}
	if p.step = step; step.Frame == nil {
		return nil
	}
	if p.elapsed = time.Duration(p.outcome.Frames) * time.Second / FrameRate; step.Frame.Captured != nil {
		p.elapsed = *step.Frame.Captured
	}
	p.outcome.Frames, p.outcome.Seconds = p.outcome.Frames+1, events.Round(p.elapsed.Seconds(), 3)
	return nil
}

// Elapsed returns the time of the present frame since the first.
func (p *Player) Elapsed() time.Duration { return p.elapsed }

func (p *Player) prepare(step *record.Step) (err error) {
	if step.Pickup != nil {
		if err := p.pickUp(step); err != nil {
			return fmt.Errorf("cannot pick up after the gap: %w", err)
		}
	}
	for _, o := range step.Orders {
		command := o.Command()
		switch o.Kind {
		case controller.Find:
			p.search.Find = o.Label
		case controller.Use:
			if command.Seeker, err = p.open(*o.Search); err != nil {
				return err
			}
		}
		p.Loop.Obey(command)
	}
	return nil
}

func (p *Player) pickUp(step *record.Step) (err error) {
	p.outcome.Gaps++
	if p.outcome.Missing += step.Index; p.step != nil {
		p.outcome.Missing -= p.step.Index + 1
	}
	seeker := p.Loop.Seeker
	if !reflect.DeepEqual(p.search, *step.Pickup.Search) {
		if seeker, err = p.open(*step.Pickup.Search); err != nil {
			return err
		}
	}
	return p.Loop.Restore(seeker, step.Pickup.Memory, record.Epoch)
}

// refusal returns the error with which the head refused the order that is now given, if it did.
func (p *Player) refusal() error {
	earlier := p.moves
	p.moves++
	for _, d := range p.step.Decisions {
		if d.Kind != record.Move && d.Kind != record.Rest {
			continue
		}
		if earlier == 0 && d.Message != "" {
			return errors.New(d.Message)
		}
		earlier--
	}
	return nil
}
