package controller

import (
	"encoding/binary"
	"time"

	"example.org/saccade/camera"
)

// Nap is the longest that an empty live view goes unsearched, in case of a change too faint to tell.
const Nap = 5 * time.Second

// alert is how long every frame is searched after a change: with other noise, a doubtful target may yet be confirmed.
const alert = time.Second

// idleCheck spares the loop from searching a live view that has held nothing, while it stays the same.
type idleCheck struct {
	Searched thumbnail // as the last search began
	Changed  time.Time // when the view last did; zero if Searched is not of the last search
	Ended    time.Time // when the last search did, if it found nothing
}

// wake makes the next frame count as changed.
func (c *idleCheck) wake() { c.Changed, c.Ended = time.Time{}, time.Time{} }

// skips reports whether a frame needs no search. If it does need one, that must begin.
// It overwrites now.
func (c *idleCheck) skips(f *camera.Frame, now *thumbnail) bool {
	if f.Captured.IsZero() { // each frame of a file is owed its answer
		return false
	}
	now.read(f)
	if c.Changed.IsZero() || c.Ended.IsZero() || now.differs(&c.Searched) {
		c.Changed = f.Captured
	} else if c.Ended.Sub(c.Changed) >= alert && f.Captured.Sub(c.Ended) < Nap {
		return true
	}
	c.Searched, *now, c.Ended = *now, c.Searched, time.Time{}
	return false
}

// blockSide is in bytes and rows of a plane. A stroke of the smallest target fills much of such a block.
const blockSide = 4

// thumbnail is the means of a frame's blocks, plane by plane. It is made of whole numbers
// and ignores what the bytes stand for, so every processor gets the same from any format.
type thumbnail [3][]byte

func (t *thumbnail) read(f *camera.Frame) {
	for i := range t {
		bytes, rows := f.RowBytes(), f.Height
		switch {
		case i > 0 && f.Format == camera.YUV420:
			bytes, rows = bytes/2, rows/2
		case i > 0:
			rows = 0
		}
		t[i] = appendMeans(t[i][:0], f.Planes[i], bytes, rows)
	}
}

// appendMeans takes two blocks at a time. It leaves out an edge that is too thin for that, or for a target.
func appendMeans(means []byte, p camera.Plane, bytes, rows int) []byte {
	const evenBytes, half = 0x00ff00ff00ff00ff, blockSide * blockSide / 2
	pairs := func(row []byte) uint64 {
		v := binary.LittleEndian.Uint64(row)
		return v&evenBytes + v>>8&evenBytes
	}
	for y := 0; y+blockSide <= rows; y += blockSide {
		row := func(i int) []byte { return p.Pix[(y+i)*p.Stride:][:bytes] }
		a, b, c, d := row(0), row(1), row(2), row(3)
		for x := 0; x+8 <= bytes; x += 8 {
			sums := pairs(a[x:x+8]) + pairs(b[x:x+8]) + pairs(c[x:x+8]) + pairs(d[x:x+8])
			sums = (sums + sums>>16 + (half<<32 | half)) >> 4
			means = append(means, byte(sums), byte(sums>>32))
		}
	}
	return means
}

// differs reports whether any one block has changed by more than the camera's noise,
// which the mean change of all of them measures.
func (t *thumbnail) differs(before *thumbnail) bool {
	const (
		// Noise reaches so many times its mean in about one block of a hundred million.
		rare = 7
		// The least change that counts, and one that always does, in grey levels.
		least, plain = 4, 16
	)
	for i, now := range t {
		if len(now) != len(before[i]) {
			return true
		}
		sum, most := 0, 0
		for j, was := range before[i] {
			change := int(now[j]) - int(was)
			change = max(change, -change)
			sum, most = sum+change, max(most, change)
		}
		if most >= plain || most >= least && (most-1)*len(now) > rare*sum { // less 1 for the rounding
			return true
		}
	}
	return false
}
