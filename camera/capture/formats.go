package capture

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"image/gif"
	"math"

	"example.org/saccade/internal/media/stream"
	"example.org/saccade/internal/native/heif"
	"example.org/saccade/internal/native/opencv"
)

// This file reads each picture format's header, and decodes those that need more than
// OpenCV. TIFF, which EXIF data also uses, has its own.

// pngHeader walks the chunks to the last one.
func pngHeader(r *fields) (header, error) {
	const greyColourType = 0
	h := header{width: int(r.number(16, 4)), height: int(r.number(20, 4))}
	if r.text(12, 4) != "IHDR" && r.err == nil {
		return header{}, errDamaged
	}
	for at := int64(8); r.err == nil; {
		length, kind, body := r.number(at, 4), r.text(at+4, 4), at+8
		at = body + length + 4 // past the checksum
		r.need(at)
		switch {
		case kind == "IEND":
			return h, r.err
		case kind == "eXIf":
			h.orientation = exifOrientation(r.section(body, length))
		case kind == "tRNS" && r.number(25, 1) == greyColourType:
			// OpenCV honours this chunk in colour pictures only.
			white := max(1<<min(r.number(24, 1), 16)-1, int64(1))
			h.transparency = transparency{keyed: true, key: uint32(r.number(body, 2) * opaque / white)}
		case kind == "\x00\x00\x00\x00" && r.err == nil: // space that was reserved and never written
			return h, errCutOff
		}
	}
	return h, r.err
}

// pngAnimated looks for the count of frames, which comes before the pixels.
func pngAnimated(r *fields) bool {
	for at := int64(8); r.err == nil; at += 12 + r.number(at, 4) {
		switch r.text(at+4, 4) {
		case "acTL":
			return r.number(at+8, 4) > 1
		case "IDAT", "\x00\x00\x00\x00":
			return false
		}
	}
	return false
}

const jpegMagic = "\xff\xd8\xff"

// JPEG markers, each of which follows a 0xff.
const (
	markerEnd  = 0xd9
	markerScan = 0xda
	markerEXIF = 0xe1
)

// startsFrame reports whether marker's segment gives the picture's size.
func startsFrame(marker byte) bool {
	return marker&0xf0 == 0xc0 && marker != 0xc4 && marker != 0xc8 && marker != 0xcc
}

// jpegHeader walks the segments to the first scan.
func jpegHeader(r *fields) (h header, err error) {
	const maxStray = 1 << 16 // libjpeg forgives stray bytes, but a file may be nothing else
	for at, stray := int64(2), 0; r.err == nil; {
		b := r.bytes(at, 4)
		if b[0] != 0xff || !stream.StartsSegment(b[1]) {
			if stray++; stray > maxStray {
				return h, errDamaged
			}
			at++
			continue
		}
		body, length := at+4, int64(binary.BigEndian.Uint16(b[2:]))-2
		switch marker := b[1]; {
		case marker == markerScan:
			return h, nil
		case startsFrame(marker) && h.width == 0:
			h.height, h.width = int(r.number(body+1, 2)), int(r.number(body+3, 2))
		case marker == markerEXIF && r.text(body, 4) == "Exif":
			h.orientation = exifOrientation(r.section(body, length))
		}
		at = body + length
	}
	return h, r.err
}

func decodeJPEG(file []byte, grey bool) (opencv.Pixels, error) {
	if err := jpegComplete(file); err != nil {
		return opencv.Pixels{}, err
	}
	return decodeWithOpenCV(file, grey)
}

// jpegComplete looks for the picture's own end marker. Segments are stepped
// over, because a thumbnail inside one has an end marker too; and what follows
// the end is ignored, because phones keep videos and depth maps there.
func jpegComplete(file []byte) error {
	for {
		at := bytes.IndexByte(file, 0xff)
		if at < 0 || at+1 == len(file) {
			return errCutOff
		}
		file = file[at+1:]
		if file[0] == markerEnd {
			return nil
		}
		if stream.StartsSegment(file[0]) && len(file) >= 3 {
			file = file[min(1+int(binary.BigEndian.Uint16(file[1:])), len(file)):]
		}
	}
}

func gifHeader(r *fields) (header, error) {
	r.littleEndian = true
	h := header{width: int(r.number(6, 2)), height: int(r.number(8, 2))}
	countGIF(r, 2) // which meets any cut in the first
	return h, r.err
}

func gifAnimated(r *fields) bool { return countGIF(r, 2) == 2 }

// countGIF walks the blocks and counts the pictures, until enough have begun.
func countGIF(r *fields, enough int) (pictures int) {
	const extension, picture = '!', ','
	palette := func(flags int64) int64 { return flags >> 7 * 3 << (flags&7 + 1) }
	for at := 13 + palette(r.number(10, 1)); r.err == nil; {
		switch r.number(at, 1) {
		case extension:
			at += 2
		case picture:
			pictures++
			if pictures == enough {
				return pictures
			}
			at += 11 + palette(r.number(at+9, 1))
		case 0: // space that was reserved and never written
			r.require(false)
		default:
			return pictures
		}
		for length := int64(1); length > 0; at += 1 + length {
			length = r.number(at, 1)
		}
	}
	return pictures
}

func decodeGIF(file []byte, _ bool) (opencv.Pixels, error) {
	screen, err := gif.DecodeConfig(bytes.NewReader(file))
	if err != nil {
		return opencv.Pixels{}, errDamaged
	}
	first, err := gif.Decode(bytes.NewReader(file))
	if err != nil || screen.Width*screen.Height == 0 {
		return opencv.Pixels{}, errDamaged
	}
	picture := image.NewRGBA(image.Rect(0, 0, screen.Width, screen.Height))
	draw.Draw(picture, first.Bounds(), first, first.Bounds().Min, draw.Src)
	return fromRGB(opencv.Pixels{Pix: picture.Pix, Width: screen.Width, Height: screen.Height, Channels: 4}), nil
}

func bmpHeader(r *fields) (header, error) {
	const (
		coreHeaderSize = 12 // the oldest kind, with 16-bit sides
		fullHeaderSize = 124
		runLength8     = 1
		runLength4     = 2
	)
	r.littleEndian = true
	var width, height, bits, compression int64
	switch size := r.number(14, 4); {
	case size > fullHeaderSize:
		return header{}, errDamaged
	case size == coreHeaderSize:
		width, height, bits = r.number(18, 2), r.number(20, 2), r.number(24, 2)
	default:
		width, height = r.number(18, 4), int64(int32(r.number(22, 4)))
		height = max(height, -height) // negative if the rows run downwards
		bits, compression = r.number(28, 2), r.number(30, 4)
	}
	if compression == runLength8 || compression == runLength4 {
		r.need(r.number(10, 4) + r.number(34, 4))
	} else {
		r.need(r.number(10, 4) + (width*bits+31)/32*4*height)
	}
	return header{width: int(width), height: int(height), transparency: transparency{maybePadding: true}}, r.err
}

// webpHeader walks the chunks, the first of which gives the size.
func webpHeader(r *fields) (h header, err error) {
	const first, sideMask = 20, 1<<14 - 1
	r.littleEndian = true
	switch r.text(first-8, 4) {
	case "VP8 ":
		h.width, h.height = int(r.number(first+6, 2)&sideMask), int(r.number(first+8, 2)&sideMask)
	case "VP8L":
		sides := int(r.number(first+1, 4))
		h.width, h.height = sides&sideMask+1, sides>>14&sideMask+1
	case "VP8X":
		h.width, h.height = int(r.number(first+4, 3))+1, int(r.number(first+7, 3))+1
	default:
		if r.err == nil {
			return h, errDamaged
		}
	}
	end := 8 + r.number(4, 4)
	r.need(end)
	for body := int64(first); body < end && r.err == nil; {
		length := r.number(body-4, 4)
		if r.text(body-8, 4) == "EXIF" {
			h.orientation = exifOrientation(r.section(body, length))
		}
		body += length + length%2 + 8
	}
	return h, r.err
}

// heifBrands names the formats by the brand that a file begins with. The last two are animations.
var heifBrands = map[string]string{
	"heic": "HEIC", "heix": "HEIC", "heim": "HEIC", "heis": "HEIC", "mif1": "HEIF", "mif2": "HEIF", "avif": "AVIF",
	"avis": "AVIF", "msf1": "HEIF",
}

// heifPage is one picture of a HEIC or AVIF file.
func heifPage(name string, n int) pictureFormat {
	return pictureFormat{
		name: name, header: heifHeader,
		decode: func(file []byte, _ bool) (opencv.Pixels, error) { return decodeHEIF(name, file, n) },
		pages: func(r *fields) (pages []pictureFormat) {
			for n := range heifCount(r) {
				pages = append(pages, heifPage(name, n))
			}
			return pages
		},
	}
}

// heifHeader leaves the size to the decoder, which tells it before it decodes.
func heifHeader(r *fields) (header, error) {
	if brand := r.text(8, 4); brand == "avis" || brand == "msf1" {
		return header{}, errors.New("an animation in this format cannot be read; convert it to a video")
	}
	needBoxes(r, "ftyp", "meta", "mdat")
	needFilled(r)
	return header{}, r.err
}

// heifCount is 0 for a file that cannot be read.
func heifCount(r *fields) int {
	if r.size > math.MaxInt32 {
		return 0
	}
	file, err := r.whole()
	if err != nil {
		return 0
	}
	parsed, err := heif.Parse(file)
	if err != nil {
		return 0
	}
	defer parsed.Close()
	return parsed.Count()
}

func decodeHEIF(name string, file []byte, n int) (opencv.Pixels, error) {
	unreadable := func(err error) error {
		return fmt.Errorf("the %s is damaged, or too new for this system's libheif (%w); export it as a JPEG", name, err)
	}
	parsed, err := heif.Parse(file)
	if err != nil {
		return opencv.Pixels{}, unreadable(err)
	}
	defer parsed.Close()
	size, err := parsed.Size(n)
	if err != nil {
		return opencv.Pixels{}, unreadable(err)
	}
	if err := checkSize(size.X, size.Y); err != nil {
		return opencv.Pixels{}, err
	}
	var p heif.Picture
	opencv.Quietly(func() { p, err = parsed.Decode(n) })
	if err != nil {
		return opencv.Pixels{}, unreadable(err)
	}
	return fromRGB(opencv.Pixels{Pix: p.Pix, Width: p.Size.X, Height: p.Size.Y, Channels: p.Channels}), nil
}
