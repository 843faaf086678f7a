package stream

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"
)

// reply is a web server's successful answer.
type reply struct {
	*http.Response
	content *bufio.Reader
}

func newReply(response *http.Response) reply {
	r := reply{response, bufio.NewReaderSize(response.Body, 1<<16)}
	if r.Header.Get("Content-Encoding") == "gzip" { // unasked
		if unzipped, err := gzip.NewReader(r.content); err == nil { // else it holds nothing known
			r.content = bufio.NewReaderSize(unzipped, 1<<16)
		}
	}
	for bytes.ContainsAny(r.head(1), "\r\n") { // a line too many after the headers
		_, _ = r.content.Discard(1)
	}
	return r
}

type contentKind int

const (
	holdsContainer contentKind = iota
	holdsPictures
	holdsFile
	holdsPlaylist
	holdsText
	holdsNothing
)

func (r reply) extension() string { return strings.ToLower(path.Ext(r.Request.URL.Path)) }

func (r reply) declares(kind string) bool {
	return strings.Contains(strings.ToLower(r.Header.Get("Content-Type")), kind)
}

// head returns the first bytes, or as many as there are.
func (r reply) head(n int) []byte {
	head, _ := r.content.Peek(n) // the next read meets the same error
	return head
}

// text returns as much as can be read of a playlist.
func (r reply) text() string {
	defer r.Body.Close()
	text, _ := io.ReadAll(io.LimitReader(r.content, 16<<20))
	return string(text)
}

// sniff returns the type that the first bytes show.
func (r reply) sniff() string { return http.DetectContentType(r.head(32)) }

// holds goes by the first bytes where it can, since cameras declare what they like.
func (r reply) holds() contentKind {
	head := bytes.TrimPrefix(r.head(32), []byte("\ufeff"))
	switch {
	case len(head) == 0:
		return holdsNothing
	case r.isFinite() && !r.declares("text/") && slices.Contains([]string{".mjpg", ".mjpeg", ".gif"}, r.extension()):
		return holdsFile
	case r.declares("multipart/"), bytes.HasPrefix(head, []byte("--")), strings.HasPrefix(r.sniff(), "image/"):
		return holdsPictures
	case bytes.HasPrefix(head, []byte("#EXTM3U")), r.declares("dash+xml"), r.extension() == ".mpd":
		return holdsPlaylist
	case strings.HasPrefix(r.sniff(), "text/") && (r.declares("text/") || r.declares("json") || r.declares("xml")):
		return holdsText
	case r.isFinite():
		return holdsFile
	case bytes.Contains(head, []byte("ftyp")) && !bytes.Contains(r.head(4096), []byte("mvex")): // only an MP4 in fragments can be live
		return holdsFile
	}
	return holdsContainer
}

// isFinite allows for cameras that give a live stream a huge length.
func (r reply) isFinite() bool {
	const surelyTrue = 1 << 26
	stored := r.Header.Get("Last-Modified") != "" || r.Header.Get("ETag") != "" || r.Header.Get("Accept-Ranges") == "bytes"
	return r.ContentLength > 0 && (stored || r.ContentLength < surelyTrue)
}

// passPictures reads to the end, which is io.EOF.
func (r reply) passPictures(to *Frames) (count int, err error) {
	defer r.Body.Close()
	if kind := r.sniff(); strings.HasPrefix(kind, "image/") && (kind != "image/jpeg" || r.isFinite()) {
		file, err := io.ReadAll(io.LimitReader(r.content, maxPicture))
		if err != nil && !errors.Is(err, io.ErrUnexpectedEOF) { // decoding will tell whether the length was wrong
			return 0, err
		}
		to.add(Frame{Data: file, key: true})
		return 1, io.EOF
	}
	for pictures := (splitter{from: r.content}); ; count++ {
		frame, err := pictures.next()
		if err != nil {
			return count, err
		}
		to.add(frame)
	}
}
