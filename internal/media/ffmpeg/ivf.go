package ffmpeg

import (
	"encoding/binary"
	"image"
	"io"
	"time"
)

// Frames go to the program as IVF, the simplest container that gives each one's length
// and time. From bare H.264 it could tell where a frame ends only once the next began.

func writeIVFHeader(w io.Writer, fourCC string, size image.Point) error {
	return binary.Write(w, binary.LittleEndian, struct {
		Magic              [4]byte
		Version, Length    uint16
		FourCC             [4]byte
		Width, Height      uint16
		Ticks, Per, Frames uint32 // so many ticks in so many seconds
		_                  uint32
	}{
		Magic: [4]byte([]byte("DKIF")), Length: 32, FourCC: [4]byte([]byte(fourCC)),
		Width: uint16(size.X), Height: uint16(size.Y), Ticks: uint32(time.Second / time.Microsecond), Per: 1,
	})
}

func writeIVFFrame(w io.Writer, data []byte, at time.Duration) error {
	header := binary.LittleEndian.AppendUint32(make([]byte, 0, 12), uint32(len(data)))
	if _, err := w.Write(binary.LittleEndian.AppendUint64(header, uint64(at.Microseconds()))); err != nil {
		return err
	}
	_, err := w.Write(data)
	return err
}
