package stream

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"time"
)

// maxPicture bounds the bytes of one frame.
const maxPicture = 64 << 20

var (
	errHugePicture = fmt.Errorf("a frame is over the limit of %d MB; lower the camera's resolution", maxPicture>>20)
	// stampPattern is how ESP32 cameras, mjpg-streamer and µStreamer tell a frame's time.
	stampPattern = regexp.MustCompile(`(?i)X-Timestamp: *(\d{1,10}\.\d{1,9})\s`)
)

// JPEG markers, each of which follows a 0xff.
const (
	markerStart = 0xd8
	markerEnd   = 0xd9
)

// StartsSegment reports whether a length follows a JPEG marker. None follows a stuffed
// zero, padding, a restart, or the start or end of the picture.
func StartsSegment(marker byte) bool {
	return marker >= 0xc0 && marker != 0xff && (marker < 0xd0 || marker > markerEnd)
}

// splitter finds JPEG files by their own markers. Cameras write the boundaries
// and headers between them in too many ways for those to be trusted.
type splitter struct {
	from    *bufio.Reader
	read    []byte // since the last picture began or ended
	inside  bool
	stamped time.Duration
}

// next returns a picture as soon as its last byte has come.
func (s *splitter) next() (Frame, error) {
	for {
		marker, err := s.toMarker()
		switch {
		case err != nil:
			return Frame{}, err
		case marker == markerStart && s.inside: // the last has no end; decoding will tell whether it is whole
			s.read[len(s.read)-1] = markerEnd
			frame := s.finish()
			s.begin(frame.Data[max(len(frame.Data)-256, 0):])
			return frame, nil
		case marker == markerStart:
			s.begin(s.read)
		case marker == markerEnd && s.inside:
			return s.finish(), nil
		case s.inside && StartsSegment(marker): // which may hold a thumbnail, with markers of its own
			if err := s.passSegment(); err != nil {
				return Frame{}, err
			}
		}
	}
}

func (s *splitter) begin(headers []byte) {
	s.stamped = 0
	if stamp := stampPattern.FindSubmatch(headers); stamp != nil {
		s.stamped, _ = time.ParseDuration(string(stamp[1]) + "s") // zero past the year 2262
	}
	s.read, s.inside = append(s.read[:0], 0xff, markerStart), true
}

func (s *splitter) finish() Frame {
	frame := Frame{Data: bytes.Clone(s.read), Time: s.stamped, key: true}
	s.read, s.inside = s.read[:0], false
	return frame
}

// toMarker reads up to the byte after a 0xff, unless that is another.
func (s *splitter) toMarker() (byte, error) {
	for len(s.read) <= maxPicture {
		piece, err := s.from.ReadSlice(0xff)
		s.read = append(s.read, piece...)
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		} else if err != nil {
			return 0, err
		}
		marker, err := s.from.ReadByte()
		if marker != 0xff {
			s.read = append(s.read, marker)
			return marker, err
		}
		_ = s.from.UnreadByte() // one has just been read
	}
	return 0, errHugePicture
}

func (s *splitter) passSegment() error {
	size, err := s.from.Peek(2)
	if err != nil {
		return err
	}
	start := len(s.read)
	s.read = append(s.read, make([]byte, int(size[0])<<8|int(size[1]))...)
	_, err = io.ReadFull(s.from, s.read[start:])
	return err
}
