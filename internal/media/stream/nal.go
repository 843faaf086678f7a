package stream

import (
	"slices"
	"time"

	"github.com/bluenviron/gortsplib/v5/pkg/format"
	"github.com/bluenviron/gortsplib/v5/pkg/format/rtph264"
	"github.com/bluenviron/gortsplib/v5/pkg/format/rtph265"
	"github.com/pion/rtp"
)

// nal is what matters here of one of the units that H.264 and H.265 are made of.
type nal struct {
	slice, first bool // a part of a picture, and the first one
	key          bool // decoding can begin here
	parameters   int  // 1 to 3 for the sets that a decoder needs, in their order
}

func readH264(unit []byte) nal {
	const slice, idrSlice, sei, sps, pps, recoveryPoint = 1, 5, 6, 7, 8, 6
	switch kind := unit[0] & 0x1f; kind {
	case slice, idrSlice:
		intra := unit[1]&0xf0 == 0xb0 || unit[1] == 0x88 // first_mb_in_slice is 0, and slice_type 2 or 7
		return nal{slice: true, first: unit[1]&0x80 != 0, key: intra}
	case sei:
		return nal{key: unit[1] == recoveryPoint}
	case sps, pps:
		return nal{parameters: int(kind-sps) + 1}
	}
	return nal{}
}

func readH265(unit []byte) nal {
	const firstKey, lastKey, vps, pps = 16, 23, 32, 34
	switch kind := unit[0] >> 1 & 0x3f; {
	case kind <= lastKey && len(unit) > 2:
		first := unit[2]&0x80 != 0
		return nal{slice: true, first: first, key: first && kind >= firstKey}
	case kind >= vps && kind <= pps:
		return nal{parameters: int(kind-vps) + 1}
	}
	return nal{}
}

// assembler gathers units into frames. The marker bit, which should end each, is
// what lets a frame be decoded at once; but cameras also omit it, and set it too often.
type assembler struct {
	decode     func(*rtp.Packet) ([][]byte, error)
	read       func(unit []byte) nal
	parameters []*[]byte // the newest sets, kept in the format so that they outlast a loss

	frame      Frame
	hasSlice   bool
	ended      bool // a frame, by its marker, and no slice has come since
	badMarkers bool
}

func newH264(f *format.H264) *assembler {
	return &assembler{decode: new(rtph264.Decoder).Decode, read: readH264, parameters: []*[]byte{&f.SPS, &f.PPS}}
}

func newH265(f *format.H265) *assembler {
	return &assembler{decode: new(rtph265.Decoder).Decode, read: readH265, parameters: []*[]byte{&f.VPS, &f.SPS, &f.PPS}}
}

var startCode = []byte{0, 0, 0, 1}

func (a *assembler) unpack(p *rtp.Packet, at time.Duration, pass func(Frame)) {
	marked := *p
	marked.Marker = true // so that the library gives each unit as it comes
	units, err := a.decode(&marked)
	if err != nil { // mostly, that more is needed
		return
	}
	for _, unit := range units {
		if len(unit) > 1 {
			a.add(unit, at, pass)
		}
	}
	if p.Marker && a.hasSlice && !a.badMarkers {
		a.finish(pass)
		a.ended = true
	}
}

func (a *assembler) add(unit []byte, at time.Duration, pass func(Frame)) {
	n := a.read(unit)
	if a.hasSlice && (n.first || !n.slice && at != a.frame.Time) || len(a.frame.Data) > maxPicture {
		a.finish(pass)
	}
	if n.slice {
		a.badMarkers = a.badMarkers || a.ended && !n.first
		a.frame.Time, a.hasSlice, a.ended = at, true, false
	}
	if n.parameters > 0 {
		*a.parameters[n.parameters-1] = slices.Clone(unit)
	}
	a.frame.key = a.frame.key || n.key
	a.frame.Data = append(append(a.frame.Data, startCode...), unit...)
}

// finish puts the parameter sets before each key frame, since the decoder may begin
// there. Some cameras send them once, or only in their description.
func (a *assembler) finish(pass func(Frame)) {
	if a.frame.key {
		var sets []byte
		for _, set := range a.parameters {
			if len(*set) > 0 {
				sets = slices.Concat(sets, startCode, *set)
			}
		}
		a.frame.Data = append(sets, a.frame.Data...)
	}
	pass(a.frame)
	a.frame, a.hasSlice = Frame{}, false
}
