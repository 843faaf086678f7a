package capture

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"example.org/saccade/internal/media/ffmpeg"
	"example.org/saccade/internal/media/stream"
)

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
