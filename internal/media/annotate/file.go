package annotate

import (
	"fmt"
	"image"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/image/draw"

	"example.org/saccade/internal/files/output"
	"example.org/saccade/internal/media/ffmpeg"
	"example.org/saccade/internal/native/opencv"
)

// CopyOf returns the kind of an input's annotated copy. It goes by the input's name alone, so that its folder can move.
func CopyOf(input string) output.Kind {
	return output.SealedOf("an annotated copy", filepath.Base(input))
}

// Path returns where in dir the annotated copy of an input goes.
func Path(dir, name string, video bool) string {
	kept := []string{".png", ".jpg", ".jpeg"}
	if video {
		kept = []string{".mp4"}
	}
	// The name may have folders, and must not lead out of dir.
	name = filepath.Join(dir, filepath.Clean("/"+strings.ReplaceAll(name, "../", "up/")))
	if ext := filepath.Ext(name); slices.Contains(kept, strings.ToLower(ext)) {
		return strings.TrimSuffix(name, ext) + ".annotated" + ext
	}
	return name + ".annotated" + kept[0]
}

// PagePath is Path for one of the pictures in a file, after the first.
func PagePath(dir, name string, frame uint64) string {
	return Path(dir, fmt.Sprintf("%s.%d", name, frame), false)
}

// WritePicture writes an input's picture to a path from Path.
func WritePicture(path, input string, picture *image.RGBA) error {
	file, err := CopyOf(input).Create(path)
	if err != nil {
		return err
	}
	return file.End(opencv.WritePicture(file.Draft(), picture))
}

// Video is an annotated video that is being written. The first frame settles its size and PixelAspect.
type Video struct {
	Path        string
	Kind        output.Kind
	FrameRate   float64
	PixelAspect float64 // zero means square

	draft   *output.File
	encoder *ffmpeg.Encoder
	err     error // of starting
	bounds  image.Rectangle
	last    time.Duration // when the last frame is shown
	shift   time.Duration // from the frames' times to the video's
}

// Add appends a frame, which is shown from the given time. Close reports any error.
func (v *Video) Add(picture *image.RGBA, at time.Duration) {
	switch {
	case v.err != nil:
		return
	case v.encoder == nil:
		if v.err = v.start(picture.Rect); v.err != nil {
			return
		}
		v.shift = -at
	case at+v.shift < v.last+time.Second/10000: // the source's clock stands still, or has been reset
		v.shift = v.last + time.Duration(float64(time.Second)/v.FrameRate) - at
	}
	v.last = at + v.shift
	v.encoder.Write(Fit(picture, v.bounds), v.last)
}

func (v *Video) start(bounds image.Rectangle) (err error) {
	v.bounds = bounds
	if min(bounds.Dx(), bounds.Dy()) < 2 {
		return fmt.Errorf("%s: a video needs two pixels each way; run without --out", v.Path)
	}
	if v.draft, err = v.Kind.Create(v.Path); err != nil {
		return err
	}
	if v.encoder, err = ffmpeg.Encode(v.draft.Draft(), ffmpeg.Format{Size: bounds.Size(), PixelAspect: v.PixelAspect, FrameRate: v.FrameRate}); err != nil {
		v.draft.Discard()
		return fmt.Errorf("%s: %w", v.Path, err)
	}
	return nil
}

// Fit centres a picture of another size in a video's, which cannot change.
func Fit(picture *image.RGBA, bounds image.Rectangle) *image.RGBA {
	if picture.Rect == bounds {
		return picture
	}
	size := picture.Rect.Size()
	scale := min(float64(bounds.Dx())/float64(size.X), float64(bounds.Dy())/float64(size.Y))
	picture = opencv.ResizeRGBA(picture, image.Pt(int(scale*float64(size.X)), int(scale*float64(size.Y))))
	fitted := image.NewRGBA(bounds)
	draw.Copy(fitted, bounds.Size().Sub(picture.Rect.Size()).Div(2), picture, picture.Rect, draw.Src, nil)
	return fitted
}

// Abandon deletes what has been written, and leaves any earlier video at the path.
func (v *Video) Abandon() {
	if v.encoder != nil {
		_ = v.encoder.Close()
		v.draft.Discard()
	}
	v.encoder, v.err = nil, nil
}

// Close puts the video in place, if it has any frames.
func (v *Video) Close() error {
	if v.encoder == nil {
		return v.err
	}
	return v.draft.End(v.encoder.Close())
}
