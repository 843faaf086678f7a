package viscatest

import (
	"bytes"
	"encoding/binary"
	"math"
	"time"
)

// firmware turns requests into replies and motion.
type firmware struct {
	model   Model
	mount   mount
	standby bool
	orders  int

	sequence uint32 // the highest since the last reset
	// The move under way holds slot 1 or 2, in turn.
	busy         bool
	slot         byte
	moveSequence uint32
}

func packet(packetType uint16, sequence uint32, payload ...byte) []byte {
	header := []byte{byte(packetType >> 8), byte(packetType), 0, byte(len(payload))}
	return append(binary.BigEndian.AppendUint32(header, sequence), payload...)
}

func message(sequence uint32, body ...byte) []byte {
	return packet(0x0111, sequence, append(append([]byte{0x90}, body...), 0xFF)...)
}

// finish returns the completion of a move that has just arrived.
func (f *firmware) finish(now time.Time) [][]byte {
	if !f.busy || f.mount.moving(now) {
		return nil
	}
	f.busy = false
	return [][]byte{message(f.moveSequence, 0x50|f.slot)}
}

func (f *firmware) handle(request []byte, now time.Time) [][]byte {
	if len(request) < 8 || int(binary.BigEndian.Uint16(request[2:])) != len(request)-8 {
		return nil
	}
	packetType, sequence, payload := binary.BigEndian.Uint16(request), binary.BigEndian.Uint32(request[4:]), request[8:]
	switch {
	case packetType == 0x0200 && string(payload) == "\x01":
		f.sequence = 0
		return [][]byte{packet(0x0201, sequence, 0x01)}
	case sequence <= f.sequence:
		return [][]byte{packet(0x0200, sequence, 0x0F, 0x01)}
	}
	f.sequence = sequence
	switch {
	case packetType == 0x0110 && string(payload) == "\x81\x09\x06\x12\xFF":
		return [][]byte{f.position(now)}
	case packetType == 0x0100 && len(payload) >= 3 && payload[0] == 0x81 && payload[len(payload)-1] == 0xFF:
		f.orders++
		return f.command(payload[1:len(payload)-1], now)
	}
	return f.refuse(SyntaxError)
}

func (f *firmware) position(now time.Time) []byte {
	body := []byte{0x50}
	for _, degrees := range f.mount.at(now) {
		counts := uint16(int16(math.Round(degrees * f.model.CountsPerDegree)))
		body = append(body, byte(counts>>12), byte(counts>>8&15), byte(counts>>4&15), byte(counts&15))
	}
	return message(f.sequence, body...)
}

func (f *firmware) command(body []byte, now time.Time) [][]byte {
	switch {
	case len(body) == 1 && body[0]>>4 == 2:
		return f.cancel(body[0]&15, now)
	case f.standby:
		return f.refuse(NotPossible)
	case len(body) < 7 || body[3] < 1 || body[3] > 0x18 || body[4] < 1 || body[4] > 0x14:
	case len(body) == 7 && bytes.HasPrefix(body, []byte{1, 6, 1}) && bytes.HasSuffix(body, []byte{3, 3}):
		// It leaves an absolute move running: the worst that a camera might do.
		return [][]byte{message(f.sequence, 0x40|f.freeSlot()), message(f.sequence, 0x50|f.freeSlot())}
	case len(body) == 13 && bytes.HasPrefix(body, []byte{1, 6, 2}):
		return f.move(body[3:5], body[5:], now)
	}
	return f.refuse(SyntaxError)
}

func (f *firmware) move(speedCodes, nibbles []byte, now time.Time) [][]byte {
	var to, speed [2]float64
	answer := Obey
	for axis, top := range []float64{0x18, 0x14} {
		var counts uint16
		for _, nibble := range nibbles[4*axis:][:4] {
			if nibble > 15 {
				return f.refuse(SyntaxError)
			}
			counts = counts*16 + uint16(nibble)
		}
		degrees, reach := float64(int16(counts))/f.model.CountsPerDegree, f.model.Reach[axis]
		if math.Abs(degrees)-reach > 0.5/f.model.CountsPerDegree {
			answer = f.model.BeyondReach
		}
		to[axis], speed[axis] = min(max(degrees, -reach), reach), f.model.FullSpeed*float64(speedCodes[axis])/top
	}
	if answer == Obey && f.busy {
		answer = f.model.WhileMoving
	}
	if answer != Obey {
		return f.refuse(answer)
	}
	var replies [][]byte
	if f.busy {
		replies = append(replies, message(f.moveSequence, 0x60|f.slot, 0x04))
	}
	f.busy, f.slot, f.moveSequence = true, f.freeSlot(), f.sequence
	f.mount.start(to, speed, now)
	return append(replies, message(f.sequence, 0x40|f.slot))
}

func (f *firmware) cancel(slot byte, now time.Time) [][]byte {
	if !f.busy || slot != f.slot {
		return [][]byte{message(f.sequence, 0x60|slot, 0x05)}
	}
	f.busy = false
	f.mount.halt(now)
	return [][]byte{message(f.moveSequence, 0x60|slot, 0x04)}
}

func (f *firmware) refuse(answer Answer) [][]byte {
	if answer == AcceptThenRefuse {
		return [][]byte{message(f.sequence, 0x40|f.freeSlot()), message(f.sequence, 0x60|f.freeSlot(), 0x41)}
	}
	return [][]byte{message(f.sequence, 0x60, map[Answer]byte{SyntaxError: 0x02, BufferFull: 0x03, NotPossible: 0x41}[answer])}
}

func (f *firmware) freeSlot() byte { return f.slot%2 + 1 }
