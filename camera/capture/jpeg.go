package capture

import (
	"bytes"
	"encoding/binary"

	"example.org/saccade/internal/media/stream"
	"example.org/saccade/internal/native/opencv"
)

const jpegMagic = "\xff\xd8\xff"

// JPEG markers, each of which follows a 0xff.
const (
	markerEnd  = 0xd9
	markerScan = 0xda
	markerEXIF = 0xe1
)

// startsFrame reports whether marker's segment gives the picture's size.
func startsFrame(marker byte) bool {
	return marker&0xf0 == 0xc0 && marker != 0xc4 && marker != 0xc8 && marker != 0xcc
}

// jpegHeader walks the segments to the first scan.
func jpegHeader(r *fields) (h header, err error) {
	const maxStray = 1 << 16 // libjpeg forgives stray bytes, but a file may be nothing else
	for at, stray := int64(2), 0; r.err == nil; {
		b := r.bytes(at, 4)
		if b[0] != 0xff || !stream.StartsSegment(b[1]) {
			if stray++; stray > maxStray {
				return h, errDamaged
			}
			at++
			continue
		}
		body, length := at+4, int64(binary.BigEndian.Uint16(b[2:]))-2
		switch marker := b[1]; {
		case marker == markerScan:
			return h, nil
		case startsFrame(marker) && h.width == 0:
			h.height, h.width = int(r.number(body+1, 2)), int(r.number(body+3, 2))
		case marker == markerEXIF && r.text(body, 4) == "Exif":
			h.orientation = exifOrientation(r.section(body, length))
		}
		at = body + length
	}
	return h, r.err
}

func decodeJPEG(file []byte, grey bool) (opencv.Pixels, error) {
	if err := jpegComplete(file); err != nil {
		return opencv.Pixels{}, err
	}
	if grey {
		return explainDecoding(opencv.DecodeGrey(file))
	}
	return explainDecoding(opencv.Decode(file))
}

// jpegComplete looks for the picture's own end marker. Segments are stepped
// over, because a thumbnail inside one has an end marker too; and what follows
// the end is ignored, because phones keep videos and depth maps there.
func jpegComplete(file []byte) error {
	for {
		at := bytes.IndexByte(file, 0xff)
		if at < 0 || at+1 == len(file) {
			return errCutOff
		}
		file = file[at+1:]
		if file[0] == markerEnd {
			return nil
		}
		if stream.StartsSegment(file[0]) && len(file) >= 3 {
			file = file[min(1+int(binary.BigEndian.Uint16(file[1:])), len(file)):]
		}
	}
}
