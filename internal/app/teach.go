package app

import (
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"runtime/debug"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/internal/app/cli"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/process/progress"
	"example.org/saccade/internal/rig/cameras"
	"example.org/saccade/internal/rig/config"
	"example.org/saccade/internal/train/lesson"
	"example.org/saccade/internal/train/teach"
)

// Teach runs a job with a progress bar, or with JSON events, and prints its report.
func Teach(ctx context.Context, job teach.Job, json bool) error {
	debug.SetMemoryLimit(600 << 20) // garbage would otherwise double what many pictures take
	const ticks = 1000
	out, bar, verdict := events.Writer{To: os.Stdout, JSON: json}, progress.Share(os.Stderr, ticks), error(nil)
	job.Note = func(text string) { _ = bar.Clear(); cli.Note(text) }
	job.Skip = func(err error) { _ = bar.Clear(); cli.Complain(err); verdict = cli.ErrReported }
	job.Progress = func(p teach.Progress) { bar.Describe(p.String()); _ = bar.Set(int(ticks * p.Done)) }
	if json {
		job.Progress = func(p teach.Progress) { _ = out.Write(p) } // a broken stdout shows at the report
	}
	report, err := teach.Run(ctx, job)
	_ = bar.Clear()
	if cli.Ended(ctx, err) {
		return errors.New("interrupted; the same command with the same pictures resumes from the last checkpoint")
	} else if err != nil {
		return err
	}
	return errors.Join(out.Write(report), verdict)
}

// CutTarget adds a camera's view to the job's folder: a recording's first frame, or a live
// camera's once it has set its exposure.
func CutTarget(ctx context.Context, job teach.Job, cameraName, rigFile, label string, box image.Rectangle) error {
	const settles = time.Second
	settings, err := config.Load(rigFile)
	if err := errors.Join(err, teach.CheckOut(job.Out)); err != nil {
		return err
	}
	source, err := cameras.Opts(settings.Camera).Open(ctx, cameraName)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	for start, upright := time.Now(), camera.Turned(source, settings.Camera.Orientation()); ; {
		frame, err := upright.Next(ctx)
		if err != nil {
			return err
		}
		if !source.Live() || time.Since(start) > settles {
			return teach.Cut(job.Dir, &frame, label, box)
		}
	}
}

// newTeacher returns the dashboard's teacher, which runs this program and gives the loop each new pack.
func (j *Job) newTeacher(remote remoteControl) (*lesson.Teacher, error) {
	program, err := os.Executable()
	flags := j.SearchFlags
	flags.Models, flags.Find = "", "" // which named the old pack, and a label of it
	return &lesson.Teacher{
		Command: []string{program, "teach", "--effort", fmt.Sprint(j.TeachEffort)},
		Home:    func() (string, error) { return userFile("taught") },
		Use: func(pack string) error {
			seeker, err := flags.OpenSeeker(pack)
			if err != nil {
				return err
			}
			if err := remote.Use(seeker); err != nil {
				return errors.Join(err, seeker.Eye().Close())
			}
			return nil
		},
	}, err
}
