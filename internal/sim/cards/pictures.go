package cards

import (
	"context"
	"encoding/csv"
	"fmt"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"strconv"

	"example.org/saccade/internal/files/output"
	"example.org/saccade/internal/sim/display"
)

// WritePictures writes so many trials' displays, and labels.csv, to a new or empty folder.
func WritePictures(ctx context.Context, dir string, count int, trials func(int) display.Trial) error {
	if err := output.CheckEmpty(dir); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	labels := [][]string{{"file", "label", "x", "y"}}
	for i := 0; i < count && ctx.Err() == nil; i++ {
		trial, name := trials(i), fmt.Sprintf("%04d.png", i)
		if err := output.New.Write(filepath.Join(dir, name), func(w io.Writer) error { return png.Encode(w, trial.Picture) }); err != nil {
			return err
		}
		for _, t := range trial.Targets {
			labels = append(labels, []string{name, strconv.Itoa(t.Label), strconv.Itoa(t.Centre.X), strconv.Itoa(t.Centre.Y)})
		}
		if len(trial.Targets) == 0 {
			labels = append(labels, []string{name, "", "", ""})
		}
	}
	if err := output.New.Write(filepath.Join(dir, "labels.csv"), func(w io.Writer) error { return csv.NewWriter(w).WriteAll(labels) }); err != nil {
		return err
	}
	return ctx.Err()
}
