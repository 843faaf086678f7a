package figure

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"example.org/saccade/internal/files/output"
	"example.org/saccade/internal/measure/paper"
)

// resultFile is one that eval --out makes of the report.
type resultFile struct {
	name  string
	kind  output.Kind
	write func(*paper.Report, io.Writer) error
}

// RunInto runs a job, gives its report to show, and writes the table, the JSON, every
// fixation and the plots to a folder. The folder's files change all together.
func RunInto(ctx context.Context, dir string, job paper.Job, show func(*paper.Report) error) error {
	files := []resultFile{
		{"table.txt", paper.TableFile, (*paper.Report).WriteTable},
		{"results.jsonl", paper.JSONFile, (*paper.Report).WriteJSON},
		{"reliability.png", File, Reliability},
	}
	plots := []resultFile{{"accuracy.png", File, Accuracy}, {"saccades.png", File, Saccades}}
	var stale []resultFile // which only an earlier run can have made
	if job.Scans() {
		stale = plots
	} else {
		files = append(files, plots...)
	}
	// A file that cannot be written must cost no trial.
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for _, f := range files {
		if err := f.kind.Check(filepath.Join(dir, f.name)); err != nil {
			return err
		}
	}
	fixations, err := paper.FixationsFile.Create(filepath.Join(dir, "fixations.csv"))
	if err != nil {
		return err
	}
	defer fixations.Discard()
	job.Fixations = fixations
	report, err := paper.Run(ctx, job)
	if err != nil {
		return err
	}
	return errors.Join(show(report), commit(dir, report, fixations, files, stale))
}

func commit(dir string, report *paper.Report, fixations *output.File, files, stale []resultFile) error {
	drafts := []*output.File{fixations}
	for _, f := range files {
		draft, err := f.kind.Create(filepath.Join(dir, f.name))
		if err != nil {
			return err
		}
		defer draft.Discard()
		if err := f.write(report, draft); err != nil {
			return err
		}
		drafts = append(drafts, draft)
	}
	if err := output.Commit(drafts...); err != nil {
		return err
	}
	for _, f := range stale {
		if err := f.kind.Remove(filepath.Join(dir, f.name)); err != nil {
			return err
		}
	}
	return nil
}
