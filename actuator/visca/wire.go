package visca

import (
	"encoding/binary"
	"errors"
	"fmt"
)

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

type replyKind int

const (
	garbage             replyKind = iota
	accepted                      // a command has begun
	completed                     // it has ended
	located                       // the answer to askPosition
	locatedInFiveDigits           // the same, from a model that is not supported
	identified                    // the answer to askVersion
	switchedOn                    // an answer to askFlipped
	switchedOff                   // the other
	refused                       // see refusal
	sequenceReset                 // the answer to resetSequence
	outOfSequence                 // the request was dropped for its number
)

// reply is a packet from the camera.
type reply struct {
	kind     replyKind
	sequence uint32
	position position // if located
	identity identity // if identified
	refusal  refusal  // if refused
}

// refusal is the code of an error message.
type refusal byte

const (
	errSyntax      refusal = 0x02 // also a parameter out of range
	errBufferFull  refusal = 0x03
	errCancelled   refusal = 0x04
	errEmptySlot   refusal = 0x05
	errNotPossible refusal = 0x41
)

func isRefusal(err error) bool { return errors.As(err, new(refusal)) }

// ofCancel reports whether r comes of a cancel, and so refuses nothing.
func (r refusal) ofCancel() bool { return r == errCancelled || r == errEmptySlot }

func (r refusal) Error() string {
	switch r {
	case errSyntax:
		return "the camera calls the command invalid"
	case errBufferFull, errNotPossible:
		return "the camera cannot do that now"
	}
	return fmt.Sprintf("the camera gives error %#02x", byte(r))
}

// parseReply returns the zero reply for anything that is not a whole, known message.
func parseReply(packet []byte) reply {
	if len(packet) < headerLength || int(binary.BigEndian.Uint16(packet[2:])) != len(packet)-headerLength {
		return reply{}
	}
	var r reply
	switch payload := packet[headerLength:]; binary.BigEndian.Uint16(packet) {
	case typeReply:
		r = parseMessage(payload)
	case typeControl, typeControlReply: // manuals differ on which carries an error
		r.kind = map[string]replyKind{"\x01": sequenceReset, "\x0F\x01": outOfSequence}[string(payload)]
	}
	if r.kind != garbage {
		r.sequence = binary.BigEndian.Uint32(packet[4:])
	}
	return r
}

func parseMessage(message []byte) reply {
	// The first byte has the camera's address, from 9 up. It should be 9, but some PTZOptics firmware says A.
	if len(message) < 3 || message[0] < 0x90 || message[0]&0x0F != 0 || message[len(message)-1] != terminator {
		return reply{}
	}
	switch class, data := message[1]>>4, message[2:len(message)-1]; {
	case class == 4 && len(data) == 0:
		return reply{kind: accepted}
	case class == 5 && len(data) == 0:
		return reply{kind: completed}
	case class == 5 && len(data) == 8:
		return parsePosition(data)
	case class == 5 && (len(data) == 9 || len(data) == 10):
		return reply{kind: locatedInFiveDigits}
	case class == 5 && len(data) == 7:
		return reply{kind: identified, identity: identity{binary.BigEndian.Uint16(data), binary.BigEndian.Uint16(data[2:])}}
	case class == 5 && string(data) == "\x02":
		return reply{kind: switchedOn}
	case class == 5 && string(data) == "\x03":
		return reply{kind: switchedOff}
	case class == 6 && len(data) == 1:
		return reply{kind: refused, refusal: refusal(data[0])}
	}
	return reply{}
}

func parsePosition(nibbles []byte) reply {
	r := reply{kind: located}
	for i, nibble := range nibbles {
		if nibble > 0x0F {
			return reply{}
		}
		r.position[i/4] = r.position[i/4]<<4 | int16(nibble)
	}
	return r
}
