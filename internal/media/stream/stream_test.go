package stream

import (
	"bufio"
	"bytes"
	"crypto/tls"
	"errors"
	"io"
	"log"
	"net"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"syscall"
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

// Loopback is never out of reach, so these are the errors that the net package gives for hosts that are.
func TestAHostOutOfReachHasItsOwnMessage(t *testing.T) {
	for cause, want := range map[error]string{
		os.NewSyscallError("connect", syscall.EHOSTUNREACH): "cannot be reached",
		os.NewSyscallError("connect", syscall.ENETUNREACH):  "cannot be reached",
		os.ErrDeadlineExceeded:                              "cannot be reached",
		&net.DNSError{IsNotFound: true}:                     "no host has that name",
		&net.DNSError{IsTimeout: true}:                      "cannot be looked up",
	} {
		if got := explain(&net.OpError{Op: "dial", Err: cause}, "RTSP"); !strings.Contains(got.Error(), want) {
			t.Errorf("%v is told as %q", cause, got)
		}
	}
}

func TestOnlyALocalHostMaySignItsOwnCertificate(t *testing.T) {
	server := httptest.NewUnstartedServer(nil)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	for host, local := range map[string]bool{
		"192.168.1.5": true, "fe80::1": true, "100.100.1.1": true, "cam": true, "Cam.local": true,
		"example.com": false, "203.0.113.5": false, "2001:db8::1": false, "local.example": false,
	} {
		conn, err := tls.Dial("tcp", server.Listener.Addr().String(), tlsConfig(host))
		if err == nil {
			conn.Close()
		}
		if (err == nil) != local || err != nil && !strings.Contains(explain(err, "HTTPS").Error(), "not trusted") {
			t.Errorf("as %s: %v", host, err)
		}
	}
}
