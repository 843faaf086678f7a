package capture

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/internal/media/ffmpeg"
)

// video plays a video file.
type video struct {
	*ffmpeg.Decoder
	name     string
	ending   ending
	playlist io.Closer // unless it is a file

	ahead   camera.Frame // the next good frame, unless it has been played
	seq     uint64
	shown   time.Duration // the last frame's Time
	lost    int           // frames that have been given a number as damaged
	suspect *uint64       // the first frame near which damage was met and not yet reported
}

// openVideo's errors have no name yet. Those of playing have the given one.
func (o Opts) openVideo(ctx context.Context, path, name string) (*video, error) {
	file, size, err := openFile(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	ending := endingOf(&fields{from: file, size: size})
	return o.startVideo(ctx, ffmpeg.File(path, ending == cutOff), name, ending)
}

func (o Opts) startVideo(ctx context.Context, input ffmpeg.Input, name string, ending ending) (_ *video, err error) {
	v := &video{name: name, ending: ending}
	if v.Decoder, err = ffmpeg.Decode(input, ffmpeg.Opts{Grey: o.Grey, AllCores: o.AllCores, CheckSize: checkSize}); err != nil {
		return nil, err
	}
	switch err = v.readAhead(ctx); {
	case err == nil:
		return v, nil
	case ctx.Err() == nil && (v.isCutOff() || v.ending == inZeros && errors.Is(err, ffmpeg.ErrUnrecognised)):
		err = fmt.Errorf("the video %w", errCutOff)
	case errors.Is(err, ffmpeg.ErrUnrecognised), errors.Is(err, ffmpeg.ErrCodec), errors.Is(err, ffmpeg.ErrNoVideo):
		err = fmt.Errorf("%w; export it again, as MP4 with H.264 for instance", err)
	}
	return nil, errors.Join(err, v.Close())
}

func (v *video) readAhead(ctx context.Context) error {
	frame, err := v.Decoder.Next(ctx)
	damage := v.Damage()
	if err == nil {
		// The decoder tells how many frames it has lost, but not quite when. They lie in the next gap of time.
		gap := int(math.Round((frame.Time-v.shown).Seconds()*v.FrameRate())) - int(min(v.seq, 1))
		missing := max(min(damage.Lost-v.lost, gap), 0)
		frame.Seq, v.lost = v.seq+uint64(missing), v.lost+missing
		v.ahead, v.shown = frame, frame.Time
	}
	if damage.Lost == v.lost && !damage.Concealed {
		v.suspect = nil
	} else if v.suspect == nil {
		v.suspect = new(v.seq)
	}
	return err
}

func (v *video) isCutOff() bool {
	damage := v.Damage()
	return v.ending == cutOff || damage.CutOff || v.ending == inZeros && damage != ffmpeg.Damage{}
}

func (v *video) Next(ctx context.Context) (camera.Frame, error) {
	if v.ahead.Seq < v.seq {
		if err := v.readAhead(ctx); err != nil {
			return camera.Frame{}, v.end(ctx, err)
		}
	}
	seq := v.seq
	v.seq++
	if seq < v.ahead.Seq {
		err := fmt.Errorf("%s: frame %d is damaged; copy or export the video again", v.name, seq)
		return camera.Frame{}, &camera.BadFrameError{Seq: seq, Err: err}
	}
	return v.ahead, nil
}

func (v *video) Close() error {
	if v.playlist != nil {
		defer v.playlist.Close()
	}
	return v.Decoder.Close()
}

// end leaves io.EOF to a video that was whole.
func (v *video) end(ctx context.Context, err error) error {
	switch {
	case ctx.Err() != nil:
		return err
	case v.isCutOff():
		return fmt.Errorf("%s: after frame %d the video %w", v.name, v.seq-1, errCutOff)
	case !errors.Is(err, io.EOF):
		return fmt.Errorf("%s: after frame %d: %w", v.name, v.seq-1, err)
	case v.suspect != nil:
		return fmt.Errorf("%s: the video is damaged, at frame %d or soon after; copy or export it again", v.name, min(*v.suspect, v.seq-1))
	}
	return io.EOF
}
