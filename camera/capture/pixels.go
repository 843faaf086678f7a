package capture

import (
	"encoding/binary"
	"image"
	"image/color"

	"example.org/saccade/camera"
	"example.org/saccade/internal/native/opencv"
)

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
