package boxes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"example.org/saccade/camera"
	"example.org/saccade/camera/capture"
	"example.org/saccade/internal/events"
)

// visit calls do with each of the sheet's pictures, from among some files.
func (s *Sheet) visit(ctx context.Context, files []string, do func(Picture, *camera.Frame) error) error {
	if s.ByFrame {
		if len(files) != 1 || !capture.IsVideo(files[0]) {
			return fmt.Errorf("%s has a column frame, so it goes with one video; for pictures, name each in a column file", s.Path)
		}
		return s.visitVideo(ctx, files[0], do)
	}
	paths, err := s.locate(files)
	if err != nil {
		return err
	}
	for i, p := range s.Pictures {
		frame, err := capture.ReadPicture(paths[i])
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if err := do(p, &frame); err != nil {
			return err
		}
	}
	return nil
}

// locate returns, for each picture, the one file whose path ends in its name.
func (s *Sheet) locate(files []string) (paths []string, err error) {
	byName := map[string][]string{}
	for _, file := range files {
		absolute, err := filepath.Abs(file)
		if err != nil {
			return nil, err
		}
		if name := events.UTF8(filepath.Base(file)); !slices.Contains(byName[name], absolute) {
			byName[name] = append(byName[name], absolute)
		}
	}
	taken := map[string]string{}
	for _, p := range s.Pictures {
		ending := "/" + strings.TrimPrefix(strings.ReplaceAll(p.File, "../", ""), "/")
		fits := slices.DeleteFunc(slices.Clone(byName[filepath.Base(p.File)]), func(path string) bool { return !strings.HasSuffix(events.UTF8(path), ending) })
		switch {
		case len(fits) == 0:
			err = errors.New("is not among the inputs")
		case len(fits) > 1:
			err = fmt.Errorf("could be %s; add its folder", strings.Join(fits, " or "))
		case capture.IsVideo(p.File):
			err = errors.New("is a video; give its boxes a column frame, and none called file")
		case taken[fits[0]] != "":
			err = fmt.Errorf("and %s are one picture; give it one name", taken[fits[0]])
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %s %w", s.Path, p.line, p.File, err)
		}
		paths, taken[fits[0]] = append(paths, fits[0]), p.File
	}
	return paths, nil
}

func (s *Sheet) visitVideo(ctx context.Context, file string, do func(Picture, *camera.Frame) error) error {
	video, err := capture.Open(ctx, file)
	if err != nil {
		return err
	}
	defer func() { _ = video.Close() }()
	wanted := slices.SortedFunc(slices.Values(s.Pictures), func(a, b Picture) int { return cmp.Compare(a.Frame, b.Frame) })
	for read := 0; len(wanted) > 0; read++ {
		frame, err := video.Next(ctx)
		if bad, ok := errors.AsType[*camera.BadFrameError](err); ok && bad.Seq != wanted[0].Frame {
			continue
		}
		if errors.Is(err, io.EOF) {
			return fmt.Errorf("%s:%d: %s has no %v; its frames are 0 to %d", s.Path, wanted[0].line, file, wanted[0], read-1)
		}
		if err == nil && frame.Seq == wanted[0].Frame {
			err, wanted = do(wanted[0], &frame), wanted[1:]
		}
		if err != nil {
			return err
		}
	}
	return nil
}
