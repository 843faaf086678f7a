package output

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"strings"
)

// Sealed returns a kind of PNG, JPEG or MP4 file. Each ends in a comment with the kind's
// name, which therefore must never change, and a checksum of all before it. An editor
// may keep the comment, but what it saves is the user's, and fails the checksum.
func Sealed(name string) Kind { return SealedOf(name, "") }

// SealedOf is Sealed for what is made of one subject, and replaces only what was made of the same.
func SealedOf(name, subject string) Kind {
	own := seal{name, crc32.ChecksumIEEE([]byte(subject))}
	return Kind{Name: name, seal: &own, Owns: func(path string) bool {
		found, ok := readSeal(path, name)
		return ok && found == own
	}}
}

// ofAnotherSubject reports whether a file is of this kind, but for its subject.
func (k Kind) ofAnotherSubject(path string) bool {
	if info, err := os.Stat(path); k.seal == nil || err != nil || !info.Mode().IsRegular() {
		return false
	}
	found, ok := readSeal(path, k.Name)
	return ok && found != *k.seal
}

type seal struct {
	kind    string
	subject uint32 // a checksum, so that a kind's seals have one length
}

// readSeal returns a file's seal, if that is of the given kind and unbroken.
func readSeal(path, kind string) (s seal, ok bool) {
	file, err := os.Open(path)
	if err != nil {
		return s, false
	}
	defer file.Close()
	f, size, err := formatOf(file)
	if err != nil {
		return s, false
	}
	s.kind = kind
	ending := make([]byte, len(f.ending(s, 0)))
	body := size - int64(len(ending))
	if _, err := file.ReadAt(ending, body); err != nil {
		return s, false
	}
	_, rest, _ := strings.Cut(string(ending), kind)
	if _, err := fmt.Sscanf(rest, " of %8x", &s.subject); err != nil {
		return s, false
	}
	sum, err := checksum(file, body)
	return s, err == nil && string(ending) == f.ending(s, sum)
}

func (s seal) put(file *os.File) error {
	f, size, err := formatOf(file)
	if err != nil {
		return err
	}
	body := size - int64(len(f.end))
	sum, err := checksum(file, body)
	if err == nil {
		_, err = file.WriteAt([]byte(f.ending(s, sum)), body)
	}
	return err
}

// format says where a seal goes, so that readers pass over it.
type format struct {
	magicAt int64
	magic   string
	comment func(text string) []byte
	end     string // which stays last
}

var formats = []format{
	{0, "\x89PNG", pngText, "\x00\x00\x00\x00IEND\xae\x42\x60\x82"},
	{0, "\xff\xd8", jpegComment, "\xff\xd9"},
	{4, "ftyp", mp4FreeBox, ""},
}

func (f format) ending(s seal, sum uint32) string {
	const version = 1
	return string(f.comment(fmt.Sprintf("Saccade seal %d: %s of %08x, %08x", version, s.kind, s.subject, sum))) + f.end
}

func pngText(text string) []byte {
	chunk := []byte("tEXtSoftware\x00" + text)
	length := binary.BigEndian.AppendUint32(nil, uint32(len(chunk)-4))
	return binary.BigEndian.AppendUint32(append(length, chunk...), crc32.ChecksumIEEE(chunk))
}

func jpegComment(text string) []byte {
	return append(binary.BigEndian.AppendUint16([]byte{0xff, 0xfe}, uint16(2+len(text))), text...)
}

func mp4FreeBox(text string) []byte {
	return append(binary.BigEndian.AppendUint32(nil, uint32(8+len(text))), "free"+text...)
}

func formatOf(file *os.File) (f format, size int64, err error) {
	info, err := file.Stat()
	if err != nil {
		return f, 0, err
	}
	for _, f := range formats {
		if holds(file, f.magicAt, f.magic) && holds(file, info.Size()-int64(len(f.end)), f.end) {
			return f, info.Size(), nil
		}
	}
	return f, 0, errors.New("it is not a whole PNG, JPEG or MP4 file")
}

func checksum(file io.ReaderAt, length int64) (uint32, error) {
	sum := crc32.NewIEEE()
	_, err := io.Copy(sum, io.NewSectionReader(file, 0, length))
	return sum.Sum32(), err
}

func holds(file io.ReaderAt, at int64, text string) bool {
	found := make([]byte, len(text))
	n, _ := file.ReadAt(found, at)
	return string(found[:n]) == text
}
