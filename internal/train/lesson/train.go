package lesson

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"example.org/saccade/internal/process/child"
	"example.org/saccade/internal/train/teach"
)

// train runs the command to its end. Its error is the last thing that a failed one said.
func train(ctx context.Context, command []string, pictures, pack string, tell func(teach.Progress)) error {
	var complaint string
	cmd := exec.CommandContext(ctx, "nice", slices.Concat([]string{"-n", "19"}, command, []string{pictures, "--out", pack, "--json"})...)
	cmd.Stdout = &lines{each: func(line []byte) {
		var event teach.Progress
		if json.Unmarshal(line, &event) == nil && event.Event == "progress" {
			tell(event)
		}
	}}
	cmd.Stderr = &lines{each: func(line []byte) {
		if _, said, ok := strings.Cut(string(line), "controller: "); ok {
			complaint = said
		}
	}}
	ended := make(chan error, 1)
	if err := child.Start(cmd, func(err error) { ended <- err }); err != nil {
		return fmt.Errorf("cannot start the training: %w", err)
	}
	if err := <-ended; err != nil {
		return errors.New(cmp.Or(complaint, "the training ended with "+err.Error()))
	}
	return nil
}

// lines is a writer that passes on each line as it is completed.
type lines struct {
	each    func([]byte)
	pending []byte
}

func (l *lines) Write(text []byte) (int, error) {
	l.pending = append(l.pending, text...)
	for {
		line, rest, complete := bytes.Cut(l.pending, []byte("\n"))
		if !complete {
			return len(text), nil
		}
		l.each(line)
		l.pending = rest
	}
}
