package footage

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/internal/media/ffmpeg"
	"example.org/saccade/internal/native/opencv"
)

// JPEG encodes a frame as a camera would.
func JPEG(f *camera.Frame) ([]byte, error) {
	return opencv.JPEG{Longest: max(f.Width, f.Height), Quality: 90}.Frame(f)
}

// WritePicture writes a frame as a .jpg or a .png file, and makes its folder.
func WritePicture(path string, f *camera.Frame) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	if filepath.Ext(path) != ".jpg" {
		return opencv.WritePicture(path, f.RGBA())
	}
	file, err := JPEG(f)
	return errors.Join(err, os.WriteFile(path, file, 0o666))
}

// WriteFolder fills a new folder with so many pictures of one extension. Once the frames
// have run out, they come round again as links.
func WriteFolder(dir, extension string, frames []camera.Frame, count int) (err error) {
	name := func(i int) string { return fmt.Sprint(i, extension) }
	for i := 0; i < count && err == nil; i++ {
		if path := filepath.Join(dir, name(i)); i < len(frames) {
			err = WritePicture(path, &frames[i])
		} else {
			err = os.Symlink(name(i%len(frames)), path)
		}
	}
	return err
}

// WriteVideo writes a film, so many times over, as an .h264 file. It is encoded only once.
func WriteVideo(path string, film []camera.Frame, times int) error {
	video, err := ffmpeg.Encode(path, ffmpeg.Format{Size: film[0].Size(), FrameRate: FrameRate})
	if err != nil {
		return err
	}
	for i := range film {
		video.Write(film[i].RGBA(), time.Duration(i)*time.Second/FrameRate)
	}
	if err := video.Close(); err != nil {
		return err
	}
	once, err := os.ReadFile(path)
	return errors.Join(err, os.WriteFile(path, bytes.Repeat(once, times), 0o666))
}
