package capture

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
)

// fields reads the fields of a file header by their offsets. After a failure it
// gives zeros and keeps the error, so that a parser need check only once.
type fields struct {
	from         io.ReaderAt
	size         int64
	littleEndian bool
	err          error
	file         []byte // all of it, once that has been read
}

func inMemory(file []byte) *fields {
	return &fields{from: bytes.NewReader(file), size: int64(len(file)), file: file}
}

func (r *fields) whole() ([]byte, error) {
	if r.file == nil {
		if file := r.bytes(0, int(r.size)); r.err == nil {
			r.file = file
		}
	}
	return r.file, r.err
}

// need notes errCutOff unless the file reaches to end.
func (r *fields) need(end int64) { r.require(end <= r.size) }

// require notes errCutOff unless something holds.
func (r *fields) require(holds bool) {
	if r.err == nil && !holds {
		r.err = errCutOff
	}
}

// tailSize is more than any format pads its end with.
const tailSize = 16 << 10

// head returns as much of the start as tail does of the end.
func (r *fields) head() string { return r.text(0, int(min(r.size, tailSize))) }

func (r *fields) tail() []byte { return r.bytes(max(r.size-tailSize, 0), int(min(r.size, tailSize))) }

func (r *fields) bytes(at int64, n int) []byte {
	b := make([]byte, n)
	if r.need(at + int64(n)); r.err != nil {
		return b
	}
	if _, err := r.from.ReadAt(b, at); errors.Is(err, io.EOF) {
		r.err = errCutOff
	} else if err != nil {
		r.err = explain(err)
	}
	return b
}

func (r *fields) text(at int64, n int) string { return string(r.bytes(at, n)) }

// number reads an unsigned integer of n bytes, at most 8.
func (r *fields) number(at int64, n int) int64 {
	var b [8]byte
	if r.littleEndian {
		copy(b[:], r.bytes(at, n))
		return int64(binary.LittleEndian.Uint64(b[:]))
	}
	copy(b[8-n:], r.bytes(at, n))
	return int64(binary.BigEndian.Uint64(b[:]))
}

// section returns a reader of n bytes whose failures leave r as it is.
func (r *fields) section(at, n int64) *fields {
	return &fields{from: io.NewSectionReader(r.from, at, n), size: n}
}
