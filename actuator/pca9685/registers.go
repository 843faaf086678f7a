package pca9685

import "time"

const channels = 16

// Registers. Each channel has four: ON_L, ON_H, OFF_L and OFF_H.
const (
	regMode1    = 0x00
	regMode2    = 0x01
	regChannel0 = 0x06
	regPrescale = 0xFE
)

func regOnL(channel int) byte  { return byte(regChannel0 + 4*channel) }
func regOffH(channel int) byte { return regOnL(channel) + 3 }

// channelBytes returns a channel's registers for a pulse at the start of the cycle.
func channelBytes(pulse time.Duration) []byte {
	ticks := pulse / tick
	return []byte{0, 0, byte(ticks), byte(ticks >> 8)}
}

// Bits.
const (
	mode1AutoIncrement = 0x20
	mode1Sleep         = 0x10
	mode2PushPull      = 0x04
	offHFullOff        = 0x10
)

const (
	// prescale divides 25 MHz into 4096 ticks at 50 Hz, the servos' rate.
	prescale = 121
	// tick is the step of a pulse's width: 4.88 µs.
	tick = (prescale + 1) * time.Second / 25_000_000
	// oscillatorStart is the longest that the chip takes to wake.
	oscillatorStart = 500 * time.Microsecond
)
