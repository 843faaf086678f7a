package capture

import (
	"bytes"
	"image"
	"image/draw"
	"image/gif"

	"example.org/saccade/internal/native/opencv"
)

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
