package stream

import (
	"bytes"
	"slices"
	"strings"
	"time"

	"github.com/bluenviron/gortsplib/v5/pkg/format"
	"github.com/bluenviron/gortsplib/v5/pkg/format/rtpav1"
	"github.com/bluenviron/gortsplib/v5/pkg/format/rtpfragmented"
	"github.com/bluenviron/gortsplib/v5/pkg/format/rtph264"
	"github.com/bluenviron/gortsplib/v5/pkg/format/rtph265"
	"github.com/bluenviron/gortsplib/v5/pkg/format/rtpmjpeg"
	"github.com/bluenviron/gortsplib/v5/pkg/format/rtpmpeg1video"
	"github.com/bluenviron/gortsplib/v5/pkg/format/rtpvp8"
	"github.com/bluenviron/gortsplib/v5/pkg/format/rtpvp9"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/av1"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/vp9"
	"github.com/pion/rtp"
)

// receiver turns a stream's packets into frames.
type receiver struct {
	format format.Format
	to     *Frames
	// lossless is true of TCP, where a gap in the numbers is the camera's own way of counting.
	lossless bool

	unpack   unpacker
	sequence uint16
	stamp    uint32
	ticks    int64 // since the first packet
}

func (r *receiver) take(p *rtp.Packet) {
	defer r.to.survive()
	if r.lossless {
		p = new(*p)
		p.SequenceNumber = r.sequence + 1
	}
	if r.unpack != nil {
		r.ticks += int64(int32(p.Timestamp - r.stamp)) // which wraps, and steps back for a B-frame
	}
	if r.unpack == nil || p.SequenceNumber != r.sequence+1 {
		_, r.unpack = unpackerOf(r.format)
		r.to.lose()
	}
	r.sequence, r.stamp = p.SequenceNumber, p.Timestamp
	const ticksPerSecond = 90000 // in every video format
	at := time.Duration(r.ticks/ticksPerSecond)*time.Second + time.Duration(r.ticks%ticksPerSecond)*time.Second/ticksPerSecond
	r.unpack(p, at, r.to.add)
}

// unpacker takes a packet and its time, and passes on the frames that it completes.
type unpacker func(p *rtp.Packet, at time.Duration, pass func(Frame))

// unpackerOf returns a fresh unpacker, or no Codec for a format that has none.
func unpackerOf(f format.Format) (Codec, unpacker) {
	switch f := f.(type) {
	case *format.H264:
		a := assembler{decode: new(rtph264.Decoder).Decode2, read: readH264, parameters: []*[]byte{&f.SPS, &f.PPS}}
		return "h264", a.unpack
	case *format.H265:
		a := assembler{decode: new(rtph265.Decoder).Decode2, read: readH265, parameters: []*[]byte{&f.VPS, &f.SPS, &f.PPS}}
		return "hevc", a.unpack
	case *format.MPEG4Video:
		return "mpeg4", byMarker(new(rtpfragmented.Decoder).Decode, func(data []byte) ([]byte, bool) {
			_, picture, _ := bytes.Cut(data, []byte{0, 0, 1, 0xb6})
			if len(picture) == 0 || picture[0]>>6 != 0 {
				return data, false
			}
			return slices.Concat(f.Config, data), true
		})
	case *format.MPEG1Video:
		return "mpeg2video", byMarker(new(rtpmpeg1video.Decoder).Decode, func(data []byte) ([]byte, bool) {
			return data, bytes.HasPrefix(data, []byte{0, 0, 1, 0xb3}) // a sequence header
		})
	case *format.VP8:
		return "vp8", byMarker(new(rtpvp8.Decoder).Decode, func(data []byte) ([]byte, bool) { return data, data[0]&1 == 0 })
	case *format.VP9:
		return "vp9", byMarker(new(rtpvp9.Decoder).Decode, func(data []byte) ([]byte, bool) {
			var header vp9.Header
			return data, header.Unmarshal(data) == nil && !header.NonKeyFrame && !header.ShowExistingFrame
		})
	case *format.AV1:
		return "libdav1d", byMarker(new(rtpav1.Decoder).Decode, func(units [][]byte) ([]byte, bool) {
			data, err := av1.Bitstream(units).Marshal()
			return data, err == nil && av1.IsRandomAccess2(units)
		})
	}
	if strings.HasPrefix(strings.ToUpper(f.RTPMap()), "JPEG/") {
		return Pictures, byMarker(new(jpegDecoder).decode, func(file []byte) ([]byte, bool) { return file, true })
	}
	return "", nil
}

// byMarker is the unpacker of a codec whose decoder in the library gives whole frames.
func byMarker[T any](decode func(*rtp.Packet) ([]T, error), frame func([]T) (data []byte, key bool)) unpacker {
	return func(p *rtp.Packet, at time.Duration, pass func(Frame)) {
		if whole, err := decode(p); err == nil && len(whole) > 0 { // mostly, the error is that more is needed
			data, key := frame(whole)
			pass(Frame{Data: data, Time: at, key: key})
		}
	}
}

// jpegDecoder adds restart markers (RFC 2435, 3.1.7), which many cameras use, to the library's.
type jpegDecoder struct{ rtpmjpeg.Decoder }

func (d *jpegDecoder) decode(p *rtp.Packet) ([]byte, error) {
	const typeAt, withRestarts, header, restartHeader = 4, 64, 8, 4
	if len(p.Payload) < header+restartHeader || p.Payload[typeAt]&withRestarts == 0 {
		return d.Decode(p)
	}
	plain := *p
	plain.Payload = slices.Concat(p.Payload[:header], p.Payload[header+restartHeader:])
	plain.Payload[typeAt] &^= withRestarts
	file, err := d.Decode(&plain)
	if err != nil {
		return nil, err
	}
	defineInterval := []byte{0xff, 0xdd, 0, 4, p.Payload[header], p.Payload[header+1]}
	return slices.Insert(file, 2, defineInterval...), nil
}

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
	decode     func(*rtp.Packet) ([][]byte, uint32, error)
	read       func(unit []byte) nal
	parameters []*[]byte // the newest sets, kept in the format so that they outlast a loss

	frame      Frame
	hasSlice   bool
	ended      bool // a frame, by its marker, and no slice has come since
	badMarkers bool
}

var startCode = []byte{0, 0, 0, 1}

func (a *assembler) unpack(p *rtp.Packet, at time.Duration, pass func(Frame)) {
	marked := *p
	marked.Marker = true // so that the library gives each unit as it comes
	units, _, err := a.decode(&marked)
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
