package capture

import (
	"errors"
	"fmt"
	"image"
	"math"
	"strings"

	"example.org/saccade/camera"
	"example.org/saccade/internal/native/opencv"
)

// PictureFormats names those that ReadPicture reads, for messages.
const PictureFormats = "PNG, JPEG, HEIC, AVIF, WebP, GIF, BMP or TIFF"

// header is what must be known of a picture before it is decoded, because
// the decoder would overlook it or find it out too late.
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
	// decode takes the whole file. It may leave the colour out if grey is set.
	decode func(file []byte, grey bool) (opencv.Pixels, error)

	// pages, if set, returns each of the file's pictures as a format of its own.
	pages    func(r *fields) []pictureFormat
	animated func(r *fields) bool
}

var (
	errCutOff  = errors.New("is cut off; copy or export it again")
	errDamaged = errors.New("is damaged, or of a kind that cannot be read; export it again")
	errFormat  = errors.New("not a " + PictureFormats + " picture; convert it to one of these")
)

// ReadPicture reads a file in one of the PictureFormats, whatever its extension, as a
// grey or BGR frame. Of several pages or an animation it reads the first; Open gives all.
// Transparent parts show mid-grey. It is safe from many goroutines.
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
	return readFirstPage(&fields{from: file, size: size}, grey)
}

func readFirstPage(r *fields, grey bool) (opencv.Pixels, header, error) {
	format, err := recognise(r)
	if err != nil {
		return opencv.Pixels{}, header{}, err
	}
	return format.read(r, grey)
}

func recognise(r *fields) (pictureFormat, error) {
	const longest = 32
	magic := r.text(0, int(min(r.size, longest))) + strings.Repeat(" ", longest)
	switch {
	case r.err != nil:
		return pictureFormat{}, r.err
	case strings.HasPrefix(magic, "\x89PNG"):
		return pictureFormat{name: "PNG", header: pngHeader, decode: decodeWithOpenCV, animated: pngAnimated}, nil
	case strings.HasPrefix(magic, jpegMagic):
		return pictureFormat{name: "JPEG", header: jpegHeader, decode: decodeJPEG}, nil
	case strings.HasPrefix(magic, "BM"):
		return pictureFormat{name: "BMP", header: bmpHeader, decode: decodeWithOpenCV}, nil
	case strings.HasPrefix(magic, "RIFF") && magic[8:12] == "WEBP":
		return pictureFormat{name: "WebP", header: webpHeader, decode: decodeWithOpenCV}, nil
	case strings.HasPrefix(magic, "II*\x00"), strings.HasPrefix(magic, "MM\x00*"):
		return pictureFormat{name: "TIFF", header: tiffHeader, decode: decodeTIFF, pages: tiffPages}, nil
	case strings.HasPrefix(magic, "GIF8"):
		return pictureFormat{name: "GIF", header: gifHeader, decode: decodeGIF, animated: gifAnimated}, nil
	case magic[4:8] == "ftyp" && heifBrands[magic[8:12]] != "":
		return heifPage(heifBrands[magic[8:12]], 0), nil
	}
	return pictureFormat{}, errFormat
}

func (f pictureFormat) read(r *fields, grey bool) (pixels opencv.Pixels, h header, err error) {
	h, err = f.header(r)
	if tooLarge := checkSize(h.width, h.height); tooLarge != nil {
		return opencv.Pixels{}, header{}, tooLarge
	}
	if r.size > math.MaxInt32 {
		return opencv.Pixels{}, header{}, errors.New("the file is over 2 GB; export the picture on its own")
	}
	var file []byte
	if err == nil {
		file, err = r.whole()
	}
	if err == nil {
		pixels, err = f.decode(file, grey)
	}
	if errors.Is(err, errCutOff) || errors.Is(err, errDamaged) {
		err = fmt.Errorf("the %s %w", f.name, err)
	}
	return pixels, h, err
}

func decodeWithOpenCV(file []byte, _ bool) (opencv.Pixels, error) {
	return explainDecoding(opencv.Decode(file))
}

func explainDecoding(pixels opencv.Pixels, err error) (opencv.Pixels, error) {
	switch {
	case errors.Is(err, opencv.ErrSampleType):
		err = errors.New("its samples are signed or of over 16 bits; export it with 8 or 16 bits")
	case err != nil:
		err = errDamaged
	}
	return pixels, err
}
