package capture

import (
	"errors"
	"math"
	"math/bits"
)

// endsEarly reports whether an MP4, QuickTime, AVI, Matroska or WebM file is
// shorter than it says. Bytes are compared because frames cannot be: a healthy
// video that was trimmed, or has a variable rate or a longer sound track, also
// shows fewer frames than OpenCV's count.
func endsEarly(r *fields) bool {
	switch {
	case r.text(0, 4) == "RIFF":
		needAVI(r)
	case r.text(0, 4) == "\x1a\x45\xdf\xa3":
		needMatroska(r)
	case r.text(4, 4) == "ftyp":
		needMP4(r)
	default:
		return false
	}
	return errors.Is(r.err, errCutOff)
}

func needAVI(r *fields) {
	r.littleEndian = true
	for at := int64(0); at+8 <= r.size && r.text(at, 4) == "RIFF"; {
		size := r.number(at+4, 4)
		if size == math.MaxUint32 { // written to a pipe, so never filled in
			return
		}
		at += 8 + size
		r.need(at)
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

func needMP4(r *fields) {
	for at := int64(0); at+8 <= r.size; {
		size, kind := r.number(at, 4), r.text(at+4, 4)
		if size == 1 {
			size = r.number(at+8, 8)
		}
		if size < 8 { // zero means "to the end of the file"
			return
		}
		at += min(size, r.size+1)
		if kind == "mdat" || kind == "moov" || kind == "moof" { // anything else may be a maker's trailer
			r.need(at)
		}
	}
}
