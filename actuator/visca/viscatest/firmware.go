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
	hurried int

	driven, cancelled time.Time // when it last took a drive, and cancelled one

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
	case f.model.Unnumbered && sequence > 3:
		return nil
	case !f.model.Unnumbered && sequence <= f.sequence:
		return [][]byte{packet(0x0200, sequence, 0x0F, 0x01)}
	}
	f.sequence = sequence
	switch {
	case packetType == 0x0110:
		return f.inquiry(string(payload), now)
	case packetType == 0x0100 && len(payload) >= 3 && payload[0] == 0x81 && payload[len(payload)-1] == 0xFF:
		f.orders++
		return f.command(payload[1:len(payload)-1], now)
	}
	return f.refuse(SyntaxError)
}

func (f *firmware) inquiry(payload string, now time.Time) [][]byte {
	known := f.model.Version != ""
	switch {
	case payload == "\x81\x09\x06\x12\xFF":
		return [][]byte{f.position(now)}
	case payload == "\x81\x09\x00\x02\xFF" && known:
		return [][]byte{message(f.sequence, []byte("\x50"+f.model.Version)...)}
	case payload == "\x81\x09\x04\x66\xFF" && known && f.model.Flipped:
		return [][]byte{message(f.sequence, 0x50, 0x02)}
	case payload == "\x81\x09\x04\x66\xFF" && known:
		return [][]byte{message(f.sequence, 0x50, 0x03)}
	case f.model.Terse:
		return nil
	}
	return f.refuse(SyntaxError)
}

func (f *firmware) position(now time.Time) []byte {
	body := []byte{0x50}
	if f.model.FiveDigits {
		body = append(body, 0)
	}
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
	case len(body) < 7 || body[3] < 1 || body[3] > 0x18:
	case len(body) == 13 && bytes.HasPrefix(body, []byte{1, 6, 2}) && f.model.OneSpeed:
		if body[4] == 0 {
			return f.move([2]float64{f.speed(body[3], 0x18), f.speed(body[3], 0x18)}, body[5:], now)
		}
	case body[4] < 1 || body[4] > 0x14:
	case len(body) == 7 && bytes.HasPrefix(body, []byte{1, 6, 1}) && bytes.HasSuffix(body, []byte{3, 3}):
		// It leaves an absolute move running: the worst that a camera might do.
		f.tooSoon(f.cancelled, now)
		f.driven = now
		return f.doNothing()
	case len(body) == 13 && bytes.HasPrefix(body, []byte{1, 6, 2}):
		return f.move([2]float64{f.speed(body[3], 0x18), f.speed(body[4], 0x14)}, body[5:], now)
	}
	return f.refuse(SyntaxError)
}

func (f *firmware) speed(code, top byte) float64 {
	return f.model.FullSpeed * float64(code) / float64(top)
}

// tooSoon reports, and counts, a command within the model's pause.
func (f *firmware) tooSoon(since, now time.Time) bool {
	if now.Sub(since) >= f.model.Pause {
		return false
	}
	f.hurried++
	return true
}

func (f *firmware) doNothing() [][]byte {
	return [][]byte{message(f.sequence, 0x40|f.freeSlot()), message(f.sequence, 0x50|f.freeSlot())}
}

func (f *firmware) move(speed [2]float64, nibbles []byte, now time.Time) [][]byte {
	if f.tooSoon(f.cancelled, now) {
		return f.doNothing()
	}
	var to [2]float64
	answer := Obey
	for axis := range to {
		var counts uint16
		for _, nibble := range nibbles[4*axis:][:4] {
			if nibble > 15 {
				return f.refuse(SyntaxError)
			}
			counts = counts*16 + uint16(nibble)
		}
		degrees := float64(int16(counts)) / f.model.CountsPerDegree
		low, high := f.model.travel(axis)
		to[axis] = min(max(degrees, low), high)
		if math.Abs(degrees-to[axis]) > 0.5/f.model.CountsPerDegree {
			answer = f.model.BeyondReach
		}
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
	f.busy, f.slot, f.moveSequence, f.driven = true, f.freeSlot(), f.sequence, now
	f.mount.start(to, speed, now)
	return append(replies, message(f.sequence, 0x40|f.slot))
}

func (f *firmware) cancel(slot byte, now time.Time) [][]byte {
	if f.model.IgnoresCancel {
		return nil
	}
	if !f.busy || slot != f.slot {
		return [][]byte{message(f.sequence, 0x60|slot, 0x05)}
	}
	f.busy, f.cancelled = false, now
	if !f.tooSoon(f.driven, now) {
		f.mount.halt(now)
	}
	return [][]byte{message(f.moveSequence, 0x60|slot, 0x04)}
}

func (f *firmware) refuse(answer Answer) [][]byte {
	if answer == AcceptThenRefuse {
		return [][]byte{message(f.sequence, 0x40|f.freeSlot()), message(f.sequence, 0x60|f.freeSlot(), 0x41)}
	}
	return [][]byte{message(f.sequence, 0x60, map[Answer]byte{SyntaxError: 0x02, BufferFull: 0x03, NotPossible: 0x41}[answer])}
}

func (f *firmware) freeSlot() byte { return f.slot%2 + 1 }

// mount is the mechanics: each axis turns at a steady speed until it arrives.
// Angles are in degrees.
type mount struct {
	from, to [2]float64
	speed    [2]float64 // a second
	since    time.Time
}

func (m mount) at(now time.Time) [2]float64 {
	var at [2]float64
	for axis, from := range m.from {
		most := m.speed[axis] * now.Sub(m.since).Seconds()
		if at[axis] = m.to[axis]; math.Abs(m.to[axis]-from) > most {
			at[axis] = from + math.Copysign(most, m.to[axis]-from)
		}
	}
	return at
}

func (m mount) moving(now time.Time) bool { return m.at(now) != m.to }

func (m *mount) start(to, speed [2]float64, now time.Time) {
	*m = mount{from: m.at(now), to: to, speed: speed, since: now}
}

func (m *mount) halt(now time.Time) { m.start(m.at(now), [2]float64{}, now) }
