package lesson

import (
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
	cmd.Stdout = &child.Lines{Each: func(line string) {
		var event teach.Progress
		if json.Unmarshal([]byte(line), &event) == nil && event.Event == "progress" {
			tell(event)
		}
	}}
	cmd.Stderr = &child.Lines{Each: func(line string) {
		if _, said, ok := strings.Cut(line, "controller: "); ok {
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
