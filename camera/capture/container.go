package capture

import (
	"bytes"
	"errors"
	"math"
	"math/bits"
	"slices"
)

// ending is how a video file ends.
type ending int

const (
	whole   ending = iota // as far as can be told
	inZeros               // which may be silence or padding, or space that a download never filled
	cutOff
)

// endingOf goes by bytes, because frames cannot be counted: a healthy video that was
// trimmed, or has a variable rate or a longer sound track, also shows fewer than it declares.
func endingOf(r *fields) ending {
	zeros := trailingZeros(r)
	switch head := r.text(0, int(min(r.size, 8))); {
	case len(head) < 8, head == "YUV4MPEG": // in which zeros are black
		return whole
	case head[:4] == "RIFF":
		needAVI(r, zeros > 0)
	case head[:4] == "\x1a\x45\xdf\xa3":
		needMatroska(r)
	case head[4:] == "ftyp":
		needBoxes(r, "mdat", "moov", "moof")
	case head[:4] == "\x89PNG":
		_, r.err = pngHeader(r)
	case head[:4] == "GIF8":
		countGIF(r, math.MaxInt)
	case head[:3] == jpegMagic:
		tail := r.tail()
		r.require(bytes.LastIndex(tail, []byte{0xff, markerEnd}) > bytes.LastIndex(tail, []byte(jpegMagic)))
	case transportPacketSize(r) > 0:
		needTransportStream(r, transportPacketSize(r))
	case head[:4] != "\x00\x00\x01\xb3": // bare MPEG-2 keeps to its bit rate with zeros
		needFilled(r)
	}
	switch {
	case errors.Is(r.err, errCutOff):
		return cutOff
	case zeros > 0:
		return inZeros
	}
	return whole
}

// trailingZeros counts those in the tail, unless they are too few to mean anything.
func trailingZeros(r *fields) int {
	const fewest = 16
	tail := r.tail()
	if zeros := len(tail) - len(bytes.TrimRight(tail, "\x00")); zeros >= fewest {
		return zeros
	}
	return 0
}

// needFilled is for compressed data, which does not end in many zeros.
func needFilled(r *fields) {
	zeros := trailingZeros(r)
	r.require(zeros < tailSize && int64(zeros) <= r.size/8)
}

// needAVI can look at every chunk, since the decoder passes over zeros in their place without a word.
func needAVI(r *fields, everyChunk bool) {
	r.littleEndian = true
	for at := int64(0); at+8 <= r.size && r.text(at, 4) == "RIFF"; {
		size := r.number(at+4, 4)
		if size == math.MaxUint32 { // written to a pipe, so never filled in
			return
		}
		end := at + 8 + size
		r.need(end)
		for at += 12; everyChunk && at+8 <= end && r.err == nil; {
			switch length := r.number(at+4, 4); r.text(at, 4) {
			case "\x00\x00\x00\x00":
				r.err = errCutOff
			case "LIST":
				at += 12
			default:
				at += 8 + length + length%2
			}
		}
		at = end
	}
}

const transportPacket, transportSync = 188, 0x47

// transportPacketSize is 0 unless the file is an MPEG transport stream.
func transportPacketSize(r *fields) int64 {
	for _, size := range []int64{transportPacket, transportPacket + 4} { // a camcorder puts the time before each
		if r.size >= 3*size && isTransportPacket(r, 0, size) && isTransportPacket(r, 1, size) && isTransportPacket(r, 2, size) {
			return size
		}
	}
	return 0
}

func isTransportPacket(r *fields, n, size int64) bool {
	return r.number((n+1)*size-transportPacket, 1) == transportSync
}

// needTransportStream wants whole packets to the end, and samples them, since the decoder passes over any gap.
func needTransportStream(r *fields, size int64) {
	const samples = 256
	r.require(r.size%size == 0)
	for i := range int64(samples) {
		r.require(isTransportPacket(r, (r.size/size-1)*(i+1)/samples, size))
	}
}

// needMatroska steps over the two top-level elements: the header and the segment.
func needMatroska(r *fields) {
	const idSize = 4
	at := int64(0)
	for range 2 {
		// Leading zeros give the width of the size. All ones mean unknown.
		width := min(bits.LeadingZeros8(uint8(r.number(at+idSize, 1)))+1, 8)
		unknown := int64(1)<<(7*width) - 1
		size := r.number(at+idSize, width) & unknown
		if size == unknown {
			return
		}
		at += idSize + int64(width) + size
		r.need(at)
	}
}

// needBoxes wants the top-level boxes of some kinds whole. Anything else may be a maker's trailer.
func needBoxes(r *fields, kinds ...string) {
	for at := int64(0); at+8 <= r.size; {
		size, kind := r.number(at, 4), r.text(at+4, 4)
		if size == 1 {
			size = r.number(at+8, 8)
		}
		if size < 8 { // zero means "to the end of the file"
			return
		}
		at += min(size, r.size+1)
		if slices.Contains(kinds, kind) {
			r.need(at)
		}
	}
}
