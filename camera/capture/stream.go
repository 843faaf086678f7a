package capture

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/internal/media/ffmpeg"
	"example.org/saccade/internal/media/stream"
)

// defaultPollRate is gentle enough for a camera's own small web server.
const defaultPollRate = 10

// isURL counts one with a mistyped scheme, which as a missing file would be named in full.
func isURL(source string) bool {
	_, err := os.Stat(source)
	return err != nil && stream.IsURL(source)
}

var errNotLive = errors.New("it gives a finished video now; start again to play that")

func (o Opts) openURL(ctx context.Context, s *Source, url string, patience time.Duration) error {
	s.name = stream.Name(url)
	address, err := stream.Parse(url)
	if err != nil {
		return err
	}
	pollEvery := time.Duration(float64(time.Second) / cmp.Or(o.FrameRate, defaultPollRate))
	connect := func(ctx context.Context) (stream.Stream, error) { return stream.Open(ctx, address, pollEvery) }
	err = s.openLive(ctx, patience, func(ctx context.Context) (link, error) {
		connection, err := connect(ctx)
		if err != nil {
			return nil, err
		}
		return o.decode(connection)
	})
	if !errors.Is(err, errNotLive) {
		return err
	}
	video, err := o.download(ctx, s.name, connect, patience)
	if err == nil {
		s.play(video)
	}
	return err
}

// decode takes over a connection.
func (o Opts) decode(connection stream.Stream) (link, error) {
	var input ffmpeg.Input
	switch c := connection.(type) {
	case *stream.Frames:
		if c.Codec == stream.Pictures {
			return &pictureLink{frames: c, decoder: pictureDecoder{grey: o.Grey}}, nil
		}
		input = ffmpeg.Frames(string(c.Codec), func() ([]byte, time.Duration, error) {
			frame, err := c.Next(context.Background()) // which Close ends
			return frame.Data, frame.Time, err
		})
	case *stream.Container:
		input = ffmpeg.Container(c)
	case stream.Playlist:
		if c.Ended {
			return nil, errors.Join(errNotLive, c.Close())
		}
		input = ffmpeg.Playlist(c.URL, true)
	case *stream.File:
		return nil, errors.Join(errNotLive, c.Close())
	}
	decoder, err := ffmpeg.Decode(input, ffmpeg.Opts{Grey: o.Grey, CheckSize: checkSize})
	if err != nil {
		return nil, errors.Join(err, connection.Close())
	}
	return &videoLink{decoder, connection}, nil
}

// pictureLink decodes MJPEG in this process, which costs less than a child and its pipe.
type pictureLink struct {
	frames  *stream.Frames
	decoder pictureDecoder
	next    stream.Frame
}

var errDropped = &camera.BadFrameError{Err: errors.New("a newer frame had come")}

func (l *pictureLink) Next(ctx context.Context) (_ camera.Frame, err error) {
	if l.next.Data == nil {
		if l.next, err = l.frames.Next(ctx); err != nil {
			return camera.Frame{}, err
		}
	}
	if l.next.Dropped > 0 { // each takes up a number
		l.next.Dropped--
		return camera.Frame{}, errDropped
	}
	frame, err := l.decoder.decode(l.next.Data)
	frame.Time, l.next.Data = l.next.Time, nil
	return frame, err
}

func (l *pictureLink) FrameRate() float64 { return 0 }

func (l *pictureLink) Close() error { return l.frames.Close() }

// videoLink decodes in a child, whose crash costs a reconnection.
type videoLink struct {
	*ffmpeg.Decoder
	connection stream.Stream
}

func (l *videoLink) Next(ctx context.Context) (camera.Frame, error) {
	frame, err := l.Decoder.Next(ctx)
	switch {
	case errors.Is(err, io.EOF):
		err = stream.ErrLost
	case errors.Is(err, ffmpeg.ErrCodec), errors.Is(err, ffmpeg.ErrUnrecognised), errors.Is(err, ffmpeg.ErrNoVideo):
		err = fmt.Errorf("%w; check the path, and set the camera to H.264, H.265 or MJPEG", err)
	}
	return frame, err
}

func (l *videoLink) Close() error { return errors.Join(l.connection.Close(), l.Decoder.Close()) }

// maxDownload bounds the bytes of a video on a web server.
const maxDownload = 4e9

var (
	errHugeDownload = fmt.Errorf("the video is over the limit of %g GB for a URL; download it first", maxDownload/1e9)
	errBrokenOff    = errors.New("the download was broken off; check the network and try again")
)

// download opens a video on a web server by way of a temporary copy, so that it plays
// as a file does: every frame once, wherever its index lies.
func (o Opts) download(ctx context.Context, name string, connect func(context.Context) (stream.Stream, error), patience time.Duration) (*video, error) {
	fetching, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	silence := time.AfterFunc(patience, func() { giveUp(errBrokenOff) })
	defer silence.Stop()

	connection, err := connect(fetching)
	if err != nil {
		return nil, err
	}
	if playlist, ok := connection.(stream.Playlist); ok {
		v, err := o.startVideo(ctx, ffmpeg.Playlist(playlist.URL, false), name, whole)
		if err != nil {
			return nil, errors.Join(err, playlist.Close())
		}
		v.playlist = playlist
		return v, nil
	}
	context.AfterFunc(fetching, func() { _ = connection.Close() })
	file, ok := connection.(*stream.File)
	if !ok {
		return nil, errBrokenOff
	} else if file.Size > maxDownload {
		return nil, errHugeDownload
	}
	pattern := "saccade-*"
	if IsVideo(file.Extension) { // by which a bare stream is recognised
		pattern += file.Extension
	}
	copied, err := os.CreateTemp("", pattern)
	if err != nil {
		return nil, noRoom(err)
	}
	defer os.Remove(copied.Name()) // the decoder has it open by then
	size, err := io.Copy(copied, progressReader{io.LimitReader(file, maxDownload+1), func() { silence.Reset(patience) }})
	switch err := errors.Join(err, copied.Close()); {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case errors.Is(err, stream.ErrLost):
		return nil, errBrokenOff
	case err != nil:
		return nil, noRoom(err)
	case size > maxDownload:
		return nil, errHugeDownload
	}
	return o.openVideo(ctx, copied.Name(), name)
}

func noRoom(err error) error {
	return fmt.Errorf("no copy of the video can be made (%w); name a folder with room in TMPDIR", err)
}

// progressReader calls progress after each read.
type progressReader struct {
	from     io.Reader
	progress func()
}

func (r progressReader) Read(p []byte) (int, error) {
	defer r.progress()
	return r.from.Read(p)
}
