package main

import (
	"io"
	"os"
	"path/filepath"

	"example.org/saccade/internal/files/output"
	"example.org/saccade/internal/measure/figure"
	"example.org/saccade/internal/measure/paper"
)

// resultFile is one that eval --out makes of the report.
type resultFile struct {
	name  string
	kind  output.Kind
	write func(*paper.Report, io.Writer) error
}

// results is the folder of eval --out. Its files change all together.
type results struct {
	dir       string
	files     []resultFile
	omitted   []resultFile // which only an earlier run can have made
	fixations *output.File // written as the trials run
}

// beginResults refuses, before any trial, a folder in which a file cannot be written.
func beginResults(dir string, job *paper.Job) (_ *results, err error) {
	r := &results{dir: dir, files: []resultFile{
		{"table.txt", paper.TableFile, (*paper.Report).WriteTable},
		{"results.jsonl", paper.JSONFile, (*paper.Report).WriteJSON},
		{"reliability.png", figure.File, figure.Reliability},
	}}
	plots := []resultFile{{"accuracy.png", figure.File, figure.Accuracy}, {"saccades.png", figure.File, figure.Saccades}}
	if job.Scans() {
		r.omitted = plots
	} else {
		r.files = append(r.files, plots...)
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	for _, f := range r.files {
		if err := f.kind.Check(filepath.Join(dir, f.name)); err != nil {
			return nil, err
		}
	}
	r.fixations, err = paper.FixationsFile.Create(filepath.Join(dir, "fixations.csv"))
	return r, err
}

func (r *results) commit(report *paper.Report) error {
	drafts := []*output.File{r.fixations}
	for _, f := range r.files {
		draft, err := f.kind.Create(filepath.Join(r.dir, f.name))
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
	for _, f := range r.omitted {
		if err := f.kind.Remove(filepath.Join(r.dir, f.name)); err != nil {
			return err
		}
	}
	return nil
}
