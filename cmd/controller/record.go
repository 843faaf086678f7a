package main

import (
	"context"
	"errors"
)

type recordFlags struct {
	Record      string `placeholder:"DIR" help:"Record the run in a new folder, for controller replay."`
	RecordLimit string `placeholder:"2GB" help:"Stop recording at this size."`
}

func (c *runCommand) openRecorder(context.Context, *session) (attendant, error) {
	if c.Record == "" {
		return nil, nil
	}
	return nil, errors.New("--record is not available yet")
}
