package capture

import (
	"bytes"
	"errors"
	"math"
	"math/bits"
	"regexp"
	"slices"
	"strconv"
	"strings"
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
	case len(head) < 8:
		return whole
	case head == "YUV4MPEG":
		needY4M(r)
		zeros = 0 // which are black
	case head[:4] == "DKIF":
		needIVF(r)
		needFilled(r)
	case head[:4] == "\x30\x26\xb2\x75":
		needASF(r)
		needFilled(r)
	case head[:4] == "OggS":
		needOgg(r)
		needFilled(r)
	case head[:4] == mxfKey:
		needMXF(r)
		needFilled(r)
	case head[:3] == "FLV":
		needFLV(r)
		needFilled(r)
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

// needY4M steps over the frames, whose size follows from the header.
func needY4M(r *fields) {
	line := func(at int64) string {
		text, _, ended := strings.Cut(r.text(at, int(min(r.size-at, 256))), "\n")
		r.require(ended)
		return text
	}
	header := line(0)
	size := y4mFrameSize(header)
	for at := int64(len(header) + 1); size > 0 && at < r.size && r.err == nil; {
		at += int64(len(line(at))+1) + size
		r.need(at)
	}
}

var y4mColours = regexp.MustCompile(`^(mono|411|420|422|444alpha|444)p?(\d*)`)

// y4mFrameSize is 0 for a header that makes no sense.
func y4mFrameSize(header string) int64 {
	values := map[byte]string{'C': "420"}
	for field := range strings.FieldsSeq(header) {
		values[field[0]] = field[1:]
	}
	width, _ := strconv.ParseUint(values['W'], 10, 16)
	height, _ := strconv.ParseUint(values['H'], 10, 16)
	colours := y4mColours.FindStringSubmatch(values['C'])
	if colours == nil {
		return 0
	}
	samples := width*height + map[string]uint64{
		"411": 2 * ((width + 3) / 4) * height, "420": 2 * ((width + 1) / 2) * ((height + 1) / 2), "422": 2 * ((width + 1) / 2) * height,
		"444": 2 * width * height, "444alpha": 3 * width * height,
	}[colours[1]]
	if depth, _ := strconv.Atoi(colours[2]); depth > 8 {
		samples *= 2
	}
	return int64(samples)
}

// needIVF wants whole frames, and as many as the header counts.
func needIVF(r *fields) {
	const headerSize, frameHeaderSize = 32, 12
	r.littleEndian = true
	var frames, span int64
	for at, first := int64(headerSize), r.number(headerSize+4, 8); at < r.size && r.err == nil; frames++ {
		span = r.number(at+4, 8) - first
		at += frameHeaderSize + r.number(at, 4)
		r.need(at)
	}
	declared := r.number(24, 4)
	isDuration := frames > 1 && declared == span*frames/(frames-1) // which FFmpeg 5.1 writes there
	r.require(frames >= declared || isDuration || declared == math.MaxUint32)
}

// needASF wants the data object, which follows the header, at its stated size. A broadcast states none.
func needASF(r *fields) {
	const fileProperties, broadcast = "\xa1\xdc\xab\x8c\x47\xa9\xcf\x11", 1
	r.littleEndian = true
	if at := strings.Index(r.head(), fileProperties); at >= 0 && r.number(int64(at)+88, 1)&broadcast == 0 {
		data := r.number(16, 6)
		r.need(data + r.number(data+16, 6))
	}
}

// needOgg wants the last page whole, and marked as the end of its stream.
func needOgg(r *fields) {
	const longestPage, headerSize, endOfStream = 1 << 16, 27, 4
	from := max(r.size-longestPage, 0)
	found := bytes.LastIndex(r.bytes(from, int(r.size-from)), []byte("OggS"))
	if found < 0 {
		return
	}
	page := from + int64(found)
	r.require(r.number(page+5, 1)&endOfStream != 0)
	end := page + headerSize
	for _, segment := range r.bytes(end, int(r.number(end-1, 1))) {
		end += 1 + int64(segment)
	}
	r.need(end)
}

const mxfKey = "\x06\x0e\x2b\x34"

// needMXF wants every item whole, and the footer if the header says where it is.
func needMXF(r *fields) {
	const keySize, longForm = 16, 0x80
	for at := int64(0); at < r.size && r.text(at, len(mxfKey)) == mxfKey && r.err == nil; {
		value, length := at+keySize+1, r.number(at+keySize, 1)
		if length >= longForm {
			width := min(length-longForm, 8)
			value, length = value+width, r.number(value, int(width))&(1<<62-1)
		}
		if at == 0 {
			r.need(r.number(value+24, 8) + keySize)
		}
		at = value + length
		r.need(at)
	}
}

// needFLV goes by the size in the metadata or, where a live recorder has left that out, steps over the tags.
func needFLV(r *fields) {
	const sizeField, tagHeaderSize, trailerSize = "\x00\x08filesize\x00", 11, 4
	if at := strings.Index(r.head(), sizeField); at >= 0 {
		if size := math.Float64frombits(uint64(r.number(int64(at+len(sizeField)), 8))); size > 0 {
			r.require(size <= float64(r.size))
			return
		}
	}
	for at := r.number(5, 4) + trailerSize; at < r.size && r.number(at, 1) != 0; at += trailerSize {
		at += tagHeaderSize + r.number(at+1, 3)
		r.need(at)
	}
}
