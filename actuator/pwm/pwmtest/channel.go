package pwmtest

import (
	"strconv"
	"syscall"
	"time"
)

// channel is an exported output.
type channel struct {
	period, duty      uint64
	enabled, inverted bool
	denials           int // writes to refuse before udev has done its work
}

func (c *channel) read(attribute string) (string, error) {
	switch attribute {
	case "period":
		return strconv.FormatUint(c.period, 10), nil
	case "duty_cycle":
		return strconv.FormatUint(c.duty, 10), nil
	case "enable":
		if c.enabled {
			return "1", nil
		}
		return "0", nil
	case "polarity":
		if c.inverted {
			return "inversed", nil
		}
		return "normal", nil
	}
	return "", syscall.ENOENT
}

func (c *channel) write(attribute, value string) error {
	if _, err := c.read(attribute); err != nil {
		return err
	}
	if c.denials > 0 {
		c.denials--
		return syscall.EACCES
	}
	next := *c
	number, err := strconv.ParseUint(value, 10, 64)
	valid := err == nil
	switch attribute {
	case "period":
		next.period = number
	case "duty_cycle":
		next.duty = number
	case "enable":
		next.enabled, valid = number == 1, valid && number <= 1
	case "polarity":
		next.inverted, valid = value == "inversed", !c.enabled && (value == "normal" || value == "inversed")
	}
	if !valid || next.period == 0 || next.duty > next.period {
		return syscall.EINVAL
	}
	*c = next
	return nil
}

func (c *channel) high() time.Duration {
	switch {
	case !c.enabled:
		return 0
	case c.inverted:
		return time.Duration(c.period - c.duty)
	}
	return time.Duration(c.duty)
}
