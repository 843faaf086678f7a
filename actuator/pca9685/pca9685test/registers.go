package pca9685test

const (
	channels   = 16
	cycleTicks = 4096
)

// Register addresses.
const (
	mode1          = 0x00
	mode2          = 0x01
	subAddress1    = 0x02 // and two more
	allCallAddress = 0x05
	firstLED       = 0x06 // four for each channel: ON_L, ON_H, OFF_L, OFF_H
	lastLED        = 0x45
	allLED         = 0xFA // the same four, loaded into every channel
	prescale       = 0xFE
)

// Bits of MODE1.
const (
	restart       = 0x80
	externalClock = 0x40
	autoIncrement = 0x20
	sleep         = 0x10
	sub1          = 0x08 // SUB2, SUB3 and ALLCALL follow, in their registers' order
	allCall       = 0x01
)

// Bits of MODE2, and of ON_H and OFF_H.
const (
	invert   = 0x10
	pushPull = 0x04
	full     = 0x10
	usedBits = 0x1F // the others read 0
)

// registers is all the state that a reset clears.
type registers struct {
	file    [256]byte
	pointer byte
}

func powerOn() registers {
	var r registers
	copy(r.file[:], []byte{sleep | allCall, pushPull, 0xE2, 0xE4, 0xE8, 0xE0})
	r.file[prescale] = 0x1E
	for channel := range channels {
		r.led(channel)[3] = full
	}
	return r
}

func (r *registers) led(channel int) []byte { return r.file[firstLED+4*channel:][:4] }

// inGroup reports whether address is an enabled sub-address or all-call address.
func (r *registers) inGroup(address uint16) bool {
	for i, group := range r.file[subAddress1 : allCallAddress+1] {
		if r.file[mode1]&(sub1>>i) != 0 && uint16(group>>1) == address {
			return true
		}
	}
	return false
}

// point selects a register, unless it is reserved. The test-mode register,
// whose effect is unpredictable, counts as reserved.
func (r *registers) point(register byte) bool {
	if (register > lastLED && register < allLED) || register > prescale {
		return false
	}
	r.pointer = register
	return true
}

func (r *registers) advance() {
	switch {
	case r.file[mode1]&autoIncrement == 0:
	case r.pointer == lastLED || r.pointer == prescale:
		r.pointer = mode1
	default:
		r.pointer++
	}
}

func (r *registers) read() byte {
	value := r.file[r.pointer] // nothing is ever stored at ALL_LED, which reads 0
	r.advance()
	return value
}

func (r *registers) write(value byte) {
	switch at := int(r.pointer); {
	case at == mode1:
		r.writeMode1(value)
	case at == mode2:
		r.file[at] = value & usedBits
	case at <= allCallAddress:
		r.file[at] = value &^ 1
	case at <= lastLED:
		r.writeLED((at-firstLED)/4, (at-firstLED)%4, value)
	case at < prescale:
		for channel := range channels {
			r.writeLED(channel, at-allLED, value)
		}
	case r.file[mode1]&sleep != 0:
		r.file[prescale] = max(value, 3)
	}
	r.advance()
}

func (r *registers) writeMode1(value byte) {
	old := r.file[mode1]
	asleep := old&sleep != 0
	next := value&^(restart|externalClock) | old&(restart|externalClock)
	if asleep {
		next |= value & externalClock // only a reset undoes this
	} else {
		next &^= value & restart // writing 1 clears the bit and resumes the outputs
		if value&sleep != 0 && r.anyChannelSet() {
			next |= restart
		}
	}
	r.file[mode1] = next
}

func (r *registers) writeLED(channel, index int, value byte) {
	if index%2 == 1 {
		value &= usedBits
	}
	r.led(channel)[index] = value
	r.file[mode1] &^= restart
}

func (r *registers) anyChannelSet() bool {
	for channel := range channels {
		if r.led(channel)[3]&full == 0 {
			return true
		}
	}
	return false
}

// highTicks returns for how many ticks of a cycle the channel's output is high.
func (r *registers) highTicks(channel int) int {
	// Servo boards leave the external clock's pin grounded.
	if r.file[mode1]&(sleep|restart|externalClock) != 0 {
		return 0
	}
	var ticks int
	switch led := r.led(channel); {
	case led[3]&full != 0: // full-off beats full-on
	case led[1]&full != 0:
		ticks = cycleTicks
	default:
		on, off := int(led[1])<<8|int(led[0]), int(led[3])<<8|int(led[2])
		ticks = (off - on + cycleTicks) % cycleTicks
	}
	if r.file[mode2]&invert != 0 {
		return cycleTicks - ticks
	}
	return ticks
}
