package capture

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"example.org/saccade/camera"
	"example.org/saccade/internal/opencv"
)

// header is what must be known of a picture before OpenCV decodes it, because
// OpenCV would overlook it or find it out too late.
type header struct {
	width, height int
	orientation   camera.Orientation
	transparency  transparency
}

// pictureFormat is a file format. Its functions return errCutOff or errDamaged.
type pictureFormat struct {
	name string
	// header reads no pixels, so that a huge picture is refused quickly.
	header func(r *fields) (header, error)
	// complete, if set, looks for the end in the whole file.
	complete func(file []byte) error
}

var (
	errCutOff  = errors.New("is cut off; copy or export it again")
	errDamaged = errors.New("is damaged, or of a kind that cannot be read; export it again")
)

// ReadPicture reads a PNG, JPEG, BMP, WebP or TIFF file, whatever its extension,
// as a grey or BGR frame. Transparent parts show mid-grey. It is safe from many
// goroutines.
func ReadPicture(path string) (camera.Frame, error) {
	frame, err := readPicture(path)
	if err != nil {
		return camera.Frame{}, named(path, err)
	}
	return frame, nil
}

func readPicture(path string) (camera.Frame, error) {
	file, size, err := openFile(path)
	if err != nil {
		return camera.Frame{}, err
	}
	defer file.Close()

	magic := make([]byte, 12)
	if _, err := file.ReadAt(magic, 0); err != nil && !errors.Is(err, io.EOF) {
		return camera.Frame{}, explain(err)
	}
	format, known := recognise(string(magic))
	if !known {
		return camera.Frame{}, errors.New("not a PNG, JPEG, BMP, WebP or TIFF picture; convert it to one of these")
	}
	frame, err := format.read(&fields{from: file, size: size})
	if errors.Is(err, errCutOff) || errors.Is(err, errDamaged) {
		err = fmt.Errorf("the %s %w", format.name, err)
	}
	return frame, err
}

func recognise(magic string) (f pictureFormat, known bool) {
	switch {
	case strings.HasPrefix(magic, "\x89PNG"):
		return pictureFormat{name: "PNG", header: pngHeader}, true
	case strings.HasPrefix(magic, "\xff\xd8\xff"):
		return pictureFormat{name: "JPEG", header: jpegHeader, complete: jpegComplete}, true
	case strings.HasPrefix(magic, "BM"):
		return pictureFormat{name: "BMP", header: bmpHeader}, true
	case strings.HasPrefix(magic, "RIFF") && magic[8:] == "WEBP":
		return pictureFormat{name: "WebP", header: webpHeader}, true
	case strings.HasPrefix(magic, "II*\x00"), strings.HasPrefix(magic, "MM\x00*"):
		return pictureFormat{name: "TIFF", header: tiffHeader}, true
	}
	return pictureFormat{}, false
}

func (f pictureFormat) read(r *fields) (camera.Frame, error) {
	h, err := f.header(r)
	if tooLarge := checkSize(h.width, h.height); tooLarge != nil {
		return camera.Frame{}, tooLarge
	}
	if err != nil {
		return camera.Frame{}, err
	}
	if r.size > math.MaxInt32 {
		return camera.Frame{}, errors.New("the file is over 2 GB; export the picture on its own")
	}
	file := r.bytes(0, int(r.size))
	if r.err != nil {
		return camera.Frame{}, r.err
	}
	if f.complete != nil {
		if err := f.complete(file); err != nil {
			return camera.Frame{}, err
		}
	}
	pixels, err := opencv.Decode(file)
	if errors.Is(err, opencv.ErrSampleType) {
		return camera.Frame{}, errors.New("its samples are signed or of over 16 bits; export it with 8 or 16 bits")
	}
	if err != nil {
		return camera.Frame{}, errDamaged
	}
	return toFrame(pixels, h.transparency, h.orientation), nil
}
