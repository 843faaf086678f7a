package visca

import "encoding/binary"

// A packet's header is its type, the length of its payload and a sequence number.
const headerLength = 8

// Types of packet.
const (
	typeCommand      = 0x0100
	typeInquiry      = 0x0110
	typeReply        = 0x0111
	typeControl      = 0x0200
	typeControlReply = 0x0201
)

const terminator = 0xFF

// position is pan and tilt in the camera's counts.
type position [2]int16

// speeds is the codes for pan and tilt.
type speeds [2]byte

// request is a message to the camera. All are safe to repeat.
type request struct {
	packetType uint16
	payload    []byte
}

var (
	resetSequence = request{typeControl, []byte{0x01}}
	askPosition   = request{typeInquiry, []byte{0x81, 0x09, 0x06, 0x12, terminator}}
	askVersion    = request{typeInquiry, []byte{0x81, 0x09, 0x00, 0x02, terminator}}
	askFlipped    = request{typeInquiry, []byte{0x81, 0x09, 0x04, 0x66, terminator}}
)

func moveTo(p position, s speeds) request {
	payload := []byte{0x81, 0x01, 0x06, 0x02, s[0], s[1]}
	for _, counts := range p {
		for shift := 12; shift >= 0; shift -= 4 {
			payload = append(payload, byte(counts>>shift)&0x0F)
		}
	}
	return request{typeCommand, append(payload, terminator)}
}

func stop(s speeds) request {
	return request{typeCommand, []byte{0x81, 0x01, 0x06, 0x01, s[0], s[1], 0x03, 0x03, terminator}}
}

// cancel ends the command in one of the camera's two slots, which VISCA calls sockets.
func cancel(slot byte) request { return request{typeCommand, []byte{0x81, 0x20 | slot, terminator}} }

func (r request) packet(sequence uint32) []byte {
	packet := binary.BigEndian.AppendUint16(nil, r.packetType)
	packet = binary.BigEndian.AppendUint16(packet, uint16(len(r.payload)))
	packet = binary.BigEndian.AppendUint32(packet, sequence)
	return append(packet, r.payload...)
}
