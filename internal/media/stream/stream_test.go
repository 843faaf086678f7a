package stream

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"testing"
	"testing/iotest"
	"time"
)

func TestASlowReaderIsMovedOnToTheNewestKeyFrame(t *testing.T) {
	frames := newFrames("h264", func() {})
	large := make([]byte, maxBacklog/2+1)
	for n, kind := range "PKPPKP" + "|" + "PPLLPK" {
		frame := Frame{Data: []byte{1}, Time: time.Duration(n), key: kind == 'K'}
		switch kind {
		case 'L':
			frame.Data = large
		case '|':
			if f, _ := frames.Next(t.Context()); f.Time != 4 || f.Dropped != 4 {
				t.Errorf("first came frame %d, after %d dropped", f.Time, f.Dropped)
			}
			continue
		}
		if frames.add(frame); n == 11 && len(frames.backlog) > 0 {
			t.Errorf("%d bytes wait", frames.bytes)
		}
	}
	frames.fail(ErrLost)
	f, _ := frames.Next(t.Context())
	if _, err := frames.Next(t.Context()); f.Time != 12 || f.Dropped != 6 || !errors.Is(err, ErrLost) {
		t.Errorf("then came frame %d, after %d dropped, and %v", f.Time, f.Dropped, err)
	}
}

// FuzzSplitter checks that how the bytes arrive makes no difference to the pictures.
func FuzzSplitter(f *testing.F) {
	f.Add([]byte("--b\r\nX-Timestamp: 1.5\r\n\r\n\xff\xd8\xff\xe1\x00\x06\xff\xd8\xff\xd9\xff\xda\x00\x02a\xff\x00\xff\xff\xd9\r\n\xff\xd8\xff\xd8\xff\xdb\x00"))
	f.Fuzz(func(t *testing.T, body []byte) {
		all := func(r io.Reader) (files []string) {
			for s := (splitter{from: bufio.NewReaderSize(r, 16)}); ; {
				frame, err := s.next()
				if err != nil {
					return files
				}
				if !bytes.HasPrefix(frame.Data, []byte{0xff, markerStart}) || !bytes.HasSuffix(frame.Data, []byte{0xff, markerEnd}) {
					t.Fatalf("a picture is %q", frame.Data)
				}
				files = append(files, string(frame.Data))
			}
		}
		if whole, slowly := all(bytes.NewReader(body)), all(iotest.OneByteReader(bytes.NewReader(body))); !slices.Equal(whole, slowly) {
			t.Errorf("%q at once, and %q slowly", whole, slowly)
		}
	})
}
