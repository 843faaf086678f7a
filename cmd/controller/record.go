package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"example.org/saccade/controller"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/record"
)

const usualRecordLimit = 2 * record.GB

type recordFlags struct {
	Record      string      `placeholder:"DIR" help:"Record the run in a new folder, for controller replay."`
	RecordLimit record.Size `placeholder:"2GB" help:"Stop recording at this size. The run goes on."`
}

// recorder is the attendant of --record.
type recorder struct {
	*record.Recorder // once there is a loop
	start            func(*controller.Loop) (*record.Recorder, error)
}

func (c *runCommand) openRecorder(_ context.Context, s *session) (attendant, error) {
	if c.Record == "" && c.RecordLimit != 0 {
		return nil, wrongCall{errors.New("--record-limit needs --record DIR")}
	} else if c.Record == "" {
		return nil, nil
	}
	folder, err := record.NewFolder(c.Record)
	if err != nil {
		return nil, fmt.Errorf("--record: %w", err)
	}
	return &recorder{start: func(loop *controller.Loop) (*record.Recorder, error) {
		return record.Start(folder, loop, record.Opts{
			Source: s.source.Name, Limit: cmp.Or(c.RecordLimit, usualRecordLimit), Trouble: s.fault,
			Live: c.RealTime || !c.Sim && loop.Pace != nil, // only a live camera has a deadline
		})
	}}, nil
}

func (r *recorder) Attach(loop *controller.Loop) (err error) {
	if r.Recorder, err = r.start(loop); err != nil {
		return fmt.Errorf("--record: %w", err)
	}
	return nil
}

func (r *recorder) Event(e events.Event) {
	if r.Recorder != nil {
		r.Recorder.Event(e)
	}
}

func (r *recorder) Close() error {
	if r.Recorder == nil {
		return nil
	}
	if err := r.Recorder.Close(); err != nil {
		return fmt.Errorf("the recording is incomplete: %w", err)
	}
	return nil
}
