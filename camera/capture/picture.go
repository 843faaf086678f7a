package capture

import (
	"errors"
	"fmt"
	"image"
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
	// grey says that the brightness can be decoded by itself.
	grey bool
}

var (
	errCutOff  = errors.New("is cut off; copy or export it again")
	errDamaged = errors.New("is damaged, or of a kind that cannot be read; export it again")
)

// ReadPicture reads a PNG, JPEG, BMP, WebP or TIFF file, whatever its extension,
// as a grey or BGR frame. Transparent parts show mid-grey. It is safe from many
// goroutines.
func ReadPicture(path string) (camera.Frame, error) { return Opts{}.ReadPicture(path) }

// ReadPicture is the function of that name, but heeds Grey.
func (o Opts) ReadPicture(path string) (camera.Frame, error) {
	pixels, h, err := readPicture(path, o.Grey)
	if err != nil {
		return camera.Frame{}, named(path, err)
	}
	return toFrame(pixels, h.transparency, h.orientation), nil
}

// ReadCutout is ReadPicture for a picture whose transparency matters. It is upright.
func ReadCutout(path string) (*image.NRGBA, error) {
	pixels, h, err := readPicture(path, false)
	if err != nil {
		return nil, named(path, err)
	}
	return toCutout(pixels, h.transparency, h.orientation), nil
}

func readPicture(path string, grey bool) (opencv.Pixels, header, error) {
	file, size, err := openFile(path)
	if err != nil {
		return opencv.Pixels{}, header{}, err
	}
	defer file.Close()

	magic := make([]byte, 12)
	if _, err := file.ReadAt(magic, 0); err != nil && !errors.Is(err, io.EOF) {
		return opencv.Pixels{}, header{}, explain(err)
	}
	format, known := recognise(string(magic))
	if !known {
		return opencv.Pixels{}, header{}, errors.New("not a PNG, JPEG, BMP, WebP or TIFF picture; convert it to one of these")
	}
	format.grey = format.grey && grey
	pixels, h, err := format.read(&fields{from: file, size: size})
	if errors.Is(err, errCutOff) || errors.Is(err, errDamaged) {
		err = fmt.Errorf("the %s %w", format.name, err)
	}
	return pixels, h, err
}

func recognise(magic string) (f pictureFormat, known bool) {
	switch {
	case strings.HasPrefix(magic, "\x89PNG"):
		return pictureFormat{name: "PNG", header: pngHeader}, true
	case strings.HasPrefix(magic, "\xff\xd8\xff"):
		return pictureFormat{name: "JPEG", header: jpegHeader, complete: jpegComplete, grey: true}, true
	case strings.HasPrefix(magic, "BM"):
		return pictureFormat{name: "BMP", header: bmpHeader}, true
	case strings.HasPrefix(magic, "RIFF") && magic[8:] == "WEBP":
		return pictureFormat{name: "WebP", header: webpHeader}, true
	case strings.HasPrefix(magic, "II*\x00"), strings.HasPrefix(magic, "MM\x00*"):
		return pictureFormat{name: "TIFF", header: tiffHeader}, true
	}
	return pictureFormat{}, false
}

func (f pictureFormat) read(r *fields) (opencv.Pixels, header, error) {
	h, err := f.header(r)
	if tooLarge := checkSize(h.width, h.height); tooLarge != nil {
		return opencv.Pixels{}, header{}, tooLarge
	}
	if err != nil {
		return opencv.Pixels{}, header{}, err
	}
	if r.size > math.MaxInt32 {
		return opencv.Pixels{}, header{}, errors.New("the file is over 2 GB; export the picture on its own")
	}
	file := r.bytes(0, int(r.size))
	if r.err != nil {
		return opencv.Pixels{}, header{}, r.err
	}
	if f.complete != nil {
		if err := f.complete(file); err != nil {
			return opencv.Pixels{}, header{}, err
		}
	}
	decode := opencv.Decode
	if f.grey {
		decode = opencv.DecodeGrey
	}
	pixels, err := decode(file)
	if errors.Is(err, opencv.ErrSampleType) {
		return opencv.Pixels{}, header{}, errors.New("its samples are signed or of over 16 bits; export it with 8 or 16 bits")
	}
	if err != nil {
		return opencv.Pixels{}, header{}, errDamaged
	}
	return pixels, h, nil
}
