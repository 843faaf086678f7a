// Package video films a replay, with what the loop saw and did drawn in.
package video

import (
	"fmt"
	"image"
	"image/color"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"

	"example.org/saccade/controller"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/files/output"
	"example.org/saccade/internal/media/annotate"
	"example.org/saccade/internal/record/replay"
)

// longestStill is how long a frame is shown that no other follows, as in a stall or a gap.
const longestStill = 2 * time.Second

const interval = time.Second / replay.FrameRate

var kind = output.Sealed("a replay's video")

// Prepare makes a video's folder, and refuses a path at which it cannot be written.
func Prepare(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return kind.Check(path)
}

// Video is an MP4 file that plays at the speed of the run.
type Video struct {
	player *replay.Player
	file   annotate.Video
	err    error

	last    *image.RGBA   // which is written until the next is due
	written int           // frames of the file
	skipped time.Duration // of the run
}

// Film writes a video of a player's run to a prepared path.
func Film(p *replay.Player, path string) *Video {
	v := &Video{player: p, file: annotate.Video{Path: path, Kind: kind, FrameRate: replay.FrameRate}}
	p.Loop.Observers = append(p.Loop.Observers, func(s *controller.Step) error {
		if s.Frame != nil && v.err == nil {
			v.err = v.step(s)
		}
		return nil
	})
	return v
}

// answers returns a step's target, or else what it has found.
func answers(s *controller.Step) []events.Answer {
	var result controller.Result
	for _, e := range s.Events {
		if r, ok := e.(*controller.Result); ok {
			result = *r
		}
	}
	if len(s.Tracks) > 0 {
		result = controller.Result{View: s.View, Answers: []controller.Answer{s.Tracks[0].Answer()}}
	}
	return events.Answers(events.Source{}, result)
}

func (v *Video) step(s *controller.Step) error {
	picture, err := annotate.Draw(s.Frame, answers(s))
	if err != nil {
		return err
	}
	for _, e := range s.Events {
		if x, ok := e.(*controller.Fixation); ok {
			dot := image.Rect(-2, -2, 2, 2).Add(image.Pt(int(x.Gaze.X), int(x.Gaze.Y)))
			draw.Draw(picture, dot, image.NewUniform(color.RGBA{255, 170, 0, 255}), image.Point{}, draw.Src)
		}
	}
	if v.last != nil {
		picture = annotate.Fit(picture, v.last.Rect)
		v.fillUntil(v.player.Elapsed())
	}
	caption(picture, s)
	v.last = picture
	return nil
}

// fillUntil repeats the last picture up to a time of the run.
func (v *Video) fillUntil(t time.Duration) {
	v.skipped += max(t-v.skipped-time.Duration(v.written)*interval-longestStill, 0)
	for time.Duration(v.written)*interval+interval/2 < t-v.skipped {
		v.add()
	}
}

func (v *Video) add() {
	v.file.Add(v.last, time.Duration(v.written)*interval)
	v.written++
}

func caption(picture *image.RGBA, s *controller.Step) {
	text, face := fmt.Sprintf("frame %d  %s", s.Frame.Seq, s.State), basicfont.Face7x13
	if pan, tilt := s.View.Pose.Degrees(); s.View.Focal != 0 {
		text += fmt.Sprintf("  pan %+.1f  tilt %+.1f", pan, tilt)
	}
	bottom := picture.Rect.Dy()
	draw.Draw(picture, image.Rect(0, bottom-face.Height-4, face.Advance*len(text)+8, bottom), image.Black, image.Point{}, draw.Src)
	(&font.Drawer{Dst: picture, Src: image.White, Face: face, Dot: fixed.P(4, bottom-face.Descent-2)}).DrawString(text)
}

// Abandon leaves any earlier video in place. Close then does nothing.
func (v *Video) Abandon() {
	v.file.Abandon()
	v.last = nil
}

// Close puts the video in place.
func (v *Video) Close() error {
	if v.err != nil {
		v.file.Abandon()
		return v.err
	}
	if v.last != nil {
		v.add()
	}
	return v.file.Close()
}
