package capture

import (
	"errors"
	"fmt"
	"math"

	"example.org/saccade/internal/native/heif"
	"example.org/saccade/internal/native/opencv"
)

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
