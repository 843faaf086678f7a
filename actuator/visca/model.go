package visca

import (
	"slices"
	"time"
)

// identity is what a camera says that it is. Other makers put other things in these bytes.
type identity struct{ vendor, product uint16 }

const sony = 0x0001

// sonyPause is the 200 ms of Sony's command lists, with a little to spare.
const sonyPause = 220 * time.Millisecond

// model is what a camera's manual would tell.
type model struct {
	countsPerDegree float64
	fullSpeed       float64 // degrees a second
	// pan is the degrees either way, and up and down are those of a camera that is
	// not flipped. They are zero if unknown.
	pan, up, down float64
	// oneSpeed means that a move has one speed code for both axes.
	oneSpeed bool
	pause    time.Duration
}

// model returns the figures of Sony's command lists, or else a common conference camera's.
func (id identity) model() model {
	m := model{countsPerDegree: 14.4, fullSpeed: 100}
	if id.vendor != sony {
		return m
	}
	is := func(products ...uint16) bool { return slices.Contains(products, id.product) }
	switch {
	case is(0x0511): // SRG-120DH
		m = model{countsPerDegree: 51.2, fullSpeed: 302, pan: 100, up: 25, down: 25}
	case is(0x0513, 0x0516): // SRG-300H, SRG-300SE
		m = model{countsPerDegree: 51.2, fullSpeed: 101, pan: 170, up: 90, down: 20}
	case is(0x051C, 0x051D, 0x0617, 0x0618, 0x061A, 0x061B, 0x061C), // the BRC-X400 and SRG-X400 family
		is(0x061F, 0x0620, 0x0621, 0x0622): // SRG-X40UH, H40UH, A40, A12
		m = model{countsPerDegree: 51.2, fullSpeed: 101, pan: 170, up: 90, down: 20, oneSpeed: true}
	}
	m.pause = sonyPause
	return m
}
