package pwmtest

// Layout is the PWM chips of one board under one kernel.
type Layout []Chip

// Chip is one entry of the directory.
type Chip struct {
	Name string
	// Device is the end of its device link.
	Device   string
	Channels int
	// Pins gives the channel of each GPIO on the header, if the chip has any.
	Pins map[int]int
}

var (
	broadcomPins = map[int]int{12: 0, 13: 1, 18: 0, 19: 1}
	rp1Pins      = map[int]int{12: 0, 13: 1, 18: 2, 19: 3}
)

// The boards with the pwm-2chan overlay loaded, and one without. The fan's chip
// comes first where it can, to catch a driver that takes the first it finds.
var (
	Pi3          = Layout{{"pwmchip0", "3f20c000.pwm", 2, broadcomPins}}
	Pi4          = Layout{{"pwmchip0", "fe20c000.pwm", 2, broadcomPins}}
	Pi5Linux6_6  = Layout{{"pwmchip6", "1f0009c000.pwm", 4, nil}, {"pwmchip0", "107d517a80.pwm", 2, nil}, {"pwmchip2", "1f00098000.pwm", 4, rp1Pins}}
	Pi5Linux6_12 = Layout{{"pwmchip1", "1f0009c000.pwm", 4, nil}, {"pwmchip0", "1f00098000.pwm", 4, rp1Pins}}
	Pi5NoOverlay = Layout{{"pwmchip0", "1f0009c000.pwm", 4, nil}}
)
