package stream

import (
	"bytes"
	"slices"
	"strings"
	"time"

	"github.com/bluenviron/gortsplib/v5/pkg/format"
	"github.com/bluenviron/gortsplib/v5/pkg/format/rtpav1"
	"github.com/bluenviron/gortsplib/v5/pkg/format/rtpfragmented"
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
		return "h264", newH264(f).unpack
	case *format.H265:
		return "hevc", newH265(f).unpack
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
