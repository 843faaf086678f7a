package app

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"

	"example.org/saccade/internal/app/cli"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/record/expect"
)

// ExpectFlags hold a run against the answers that it should give.
type ExpectFlags struct {
	Expect string `placeholder:"FILE" help:"Check the answers against FILE, and exit 1 if they differ."`
	Update bool   `help:"With --expect, write FILE from this run instead."`
}

// reporter prints the answers of recorded or live frames, and judges the run.
type reporter struct {
	*session
	ExpectFlags
	expected expect.File
	got      []expect.Answer
	searches int
	faults   int
	noReader error // which has cut the run short
}

// newReporter reads the expectations first, so that a fault in them costs no run.
func (f ExpectFlags) newReporter(s *session) (*reporter, error) {
	r := &reporter{session: s, ExpectFlags: f}
	if f.Expect == "" {
		if f.Update {
			return nil, cli.Usagef("--update needs --expect FILE")
		}
		return r, nil
	}
	if f.Update {
		if err := expect.Kind.Check(f.Expect); err != nil {
			return nil, err
		}
	}
	var err error
	if r.expected, err = expect.Read(f.Expect); f.Update && errors.Is(err, fs.ErrNotExist) {
		return r, nil
	}
	return r, err
}

// report prints a search's answers, which --expect knows by the given file name.
func (r *reporter) report(file string, answers []events.Answer) error {
	r.searches++
	for _, answer := range answers {
		if r.Expect != "" {
			r.got = append(r.got, expect.From(file, answer))
		}
		if err := r.print(answer); err != nil {
			return err
		}
	}
	return nil
}

func (r *reporter) skip(err error) {
	r.fault(err)
	r.faults++
	r.noReader = cmp.Or(r.noReader, cli.NoReader(err))
}

// finish returns the verdict on the whole run.
func (r *reporter) finish() error {
	switch {
	case r.noReader != nil: // so there is nothing to judge
		return r.noReader
	case r.searches == 0 && r.faults == 0:
		return errors.New("no frames at all were searched")
	case r.Update && r.faults > 0:
		return fmt.Errorf("%s is left as it was, because some input was unreadable", r.Expect)
	case r.Update:
		r.expected.Answers = r.got
		return r.expected.Write(r.Expect)
	case r.Expect != "":
		for _, difference := range r.expected.Compare(r.got) {
			cli.Complain(fmt.Errorf("%s: %s", r.Expect, difference))
			r.faults++
		}
	}
	if r.faults > 0 {
		return cli.ErrReported
	}
	return nil
}
