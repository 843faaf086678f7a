package capture

import (
	"encoding/binary"

	"example.org/saccade/camera"
	"example.org/saccade/internal/opencv"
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
	format, colours := camera.Grey, 1
	if p.Channels >= 3 {
		format, colours = camera.BGR, 3
	}
	if p.Wide || p.Channels != colours || t.keyed {
		p.Pix = flatten(p, colours, t)
	}
	return camera.Frame{
		Format:      format,
		Width:       p.Width,
		Height:      p.Height,
		Planes:      [3]camera.Plane{{Pix: p.Pix, Stride: p.Width * colours}},
		Orientation: o,
	}
}

// flatten lays p over the backdrop and rounds it to 8 bits.
func flatten(p opencv.Pixels, colours int, t transparency) []byte {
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
	flat := make([]byte, pixels*colours)
	for i := range pixels {
		alpha := uint32(opaque)
		if hasAlpha {
			alpha = sample(i*p.Channels + colours)
		} else if t.keyed && sample(i*p.Channels) == t.key {
			alpha = 0
		}
		for c := range colours {
			v := sample(i*p.Channels + c)
			if alpha != opaque {
				if !t.premultiplied {
					v = v * alpha / opaque
				}
				v = min(v+backdrop*(opaque-alpha)/opaque, opaque)
			}
			flat[i*colours+c] = uint8((v + perLevel/2) / perLevel)
		}
	}
	return flat
}
