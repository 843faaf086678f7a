package capture

import (
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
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
		return pictureFormat{name: "PNG", header: pngHeader, decode: decodeInColour, animated: pngAnimated}, nil
	case strings.HasPrefix(magic, jpegMagic):
		return pictureFormat{name: "JPEG", header: jpegHeader, decode: decodeJPEG}, nil
	case strings.HasPrefix(magic, "BM"):
		return pictureFormat{name: "BMP", header: bmpHeader, decode: decodeInColour}, nil
	case strings.HasPrefix(magic, "RIFF") && magic[8:12] == "WEBP":
		return pictureFormat{name: "WebP", header: webpHeader, decode: decodeInColour}, nil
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

// decodeInColour is for formats whose alpha would go with their colour.
func decodeInColour(file []byte, _ bool) (opencv.Pixels, error) { return decodeWithOpenCV(file, false) }

func decodeWithOpenCV(file []byte, grey bool) (opencv.Pixels, error) {
	pixels, err := opencv.Decode(file, grey)
	switch {
	case errors.Is(err, opencv.ErrSampleType):
		err = errors.New("its samples are signed or of over 16 bits; export it with 8 or 16 bits")
	case err != nil:
		err = errDamaged
	}
	return pixels, err
}

// Samples are blended at 16 bits.
const (
	opaque   = 0xffff
	perLevel = opaque / 0xff
	backdrop = 128 * perLevel // the grey that a window shows beyond the picture
)

// transparency says how to read a picture's alpha.
type transparency struct {
	premultiplied bool
	maybePadding  bool // an alpha channel of nothing but zeros is unused, not clear
	keyed         bool // the grey equal to key is clear
	key           uint32
}

// toFrame wraps p, or flattens it if it has alpha or 16 bits.
func toFrame(p opencv.Pixels, t transparency, o camera.Orientation) camera.Frame {
	if colours := coloursOf(p); p.Wide || p.Channels != colours || t.keyed {
		p.Pix, _ = flatten(p, t, backdrop)
	}
	return wrap(p, o)
}

// toCutout returns p upright, with its transparency.
func toCutout(p opencv.Pixels, t transparency, o camera.Orientation) *image.NRGBA {
	cover := opencv.Pixels{Width: p.Width, Height: p.Height}
	p.Pix, cover.Pix = flatten(p, t, 0)
	frame := wrap(p, o)
	picture := frame.RGBA()
	if cover.Pix != nil {
		frame = wrap(cover, o)
		for i, alpha := 0, frame.RGBA().Pix; i < len(alpha); i += 4 {
			picture.Pix[i+3] = alpha[i]
			c := color.NRGBAModel.Convert(color.RGBA{min(picture.Pix[i], alpha[i]), min(picture.Pix[i+1], alpha[i]), min(picture.Pix[i+2], alpha[i]), alpha[i]}).(color.NRGBA)
			picture.Pix[i], picture.Pix[i+1], picture.Pix[i+2] = c.R, c.G, c.B
		}
	}
	return (*image.NRGBA)(picture)
}

// fromRGB swaps red and blue in place.
func fromRGB(p opencv.Pixels) opencv.Pixels {
	for i := 0; i+2 < len(p.Pix); i += p.Channels {
		p.Pix[i], p.Pix[i+2] = p.Pix[i+2], p.Pix[i]
	}
	return p
}

func coloursOf(p opencv.Pixels) int {
	if p.Channels >= 3 {
		return 3
	}
	return 1
}

// wrap returns the frame of pixels that have 8 bits and no alpha.
func wrap(p opencv.Pixels, o camera.Orientation) camera.Frame {
	format, colours := camera.Grey, coloursOf(p)
	if colours == 3 {
		format = camera.BGR
	}
	return camera.Frame{
		Format:      format,
		Width:       p.Width,
		Height:      p.Height,
		Planes:      [3]camera.Plane{{Pix: p.Pix, Stride: p.Width * colours}},
		Orientation: o,
	}
}

// flatten lays p over a grey and rounds it to 8 bits. It also returns its alpha, or nil if it has none.
func flatten(p opencv.Pixels, t transparency, grey uint32) (flat, cover []byte) {
	colours := coloursOf(p)
	sample := func(i int) uint32 {
		if p.Wide {
			return uint32(binary.NativeEndian.Uint16(p.Pix[2*i:]))
		}
		return uint32(p.Pix[i]) * perLevel
	}
	pixels := p.Width * p.Height
	hasAlpha := p.Channels > colours
	if hasAlpha && t.maybePadding {
		hasAlpha = false
		for i := 0; i < pixels && !hasAlpha; i++ {
			hasAlpha = sample(i*p.Channels+colours) != 0
		}
	}
	if flat = make([]byte, pixels*colours); hasAlpha || t.keyed {
		cover = make([]byte, pixels)
	}
	for i := range pixels {
		alpha := uint32(opaque)
		if hasAlpha {
			alpha = sample(i*p.Channels + colours)
		} else if t.keyed && sample(i*p.Channels) == t.key {
			alpha = 0
		}
		if cover != nil {
			cover[i] = uint8((alpha + perLevel/2) / perLevel)
		}
		for c := range colours {
			v := sample(i*p.Channels + c)
			if alpha != opaque {
				if !t.premultiplied {
					v = v * alpha / opaque
				}
				v = min(v+grey*(opaque-alpha)/opaque, opaque)
			}
			flat[i*colours+c] = uint8((v + perLevel/2) / perLevel)
		}
	}
	return flat, cover
}
