package pwm

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// Files is the kernel's directory of PWM chips. Names are relative to it, and
// errors wrap the kernel's own.
type Files interface {
	// Chips lists the directory.
	Chips() ([]string, error)
	ReadLink(name string) (string, error)
	// Read returns an attribute without its newline.
	Read(name string) (string, error)
	// Write sets an attribute, and never creates one.
	Write(name, value string) error
}

// Dir is Files on a real directory.
type Dir string

// Sysfs is where Linux keeps its PWM chips.
const Sysfs Dir = "/sys/class/pwm"

func (d Dir) path(name string) string { return filepath.Join(string(d), name) }

// Chips implements Files.
func (d Dir) Chips() ([]string, error) {
	entries, err := os.ReadDir(string(d))
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names, err
}

// ReadLink implements Files.
func (d Dir) ReadLink(name string) (string, error) { return os.Readlink(d.path(name)) }

// Read implements Files.
func (d Dir) Read(name string) (string, error) {
	value, err := os.ReadFile(d.path(name))
	return strings.TrimSpace(string(value)), err
}

// Write implements Files.
func (d Dir) Write(name, value string) error {
	file, err := os.OpenFile(d.path(name), os.O_WRONLY|os.O_TRUNC, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteString(value)
	return cmp.Or(err, file.Close())
}

// GPIOs are the pins of the first motor and the second, by their GPIO numbers.
type GPIOs [2]int

var (
	twoChannels  = map[int]int{12: 0, 13: 1, 18: 0, 19: 1}
	fourChannels = map[int]int{12: 0, 13: 1, 18: 2, 19: 3}

	// channelOfGPIO is keyed by the devices that reach the header. A chip's number
	// changes with the kernel, and the fan of a Pi 5 has one that looks the same.
	channelOfGPIO = map[string]map[int]int{
		"3f20c000.pwm":   twoChannels,  // Pi 3
		"fe20c000.pwm":   twoChannels,  // Pi 4
		"1f00098000.pwm": fourChannels, // Pi 5
	}
)

// Check reports whether some Pi has separate PWM channels on the two pins.
func (g GPIOs) Check() error {
	_, first := fourChannels[g[0]]
	_, second := fourChannels[g[1]]
	if !first || !second || g[0] == g[1] {
		return fmt.Errorf("GPIOs %d and %d must differ and be among 12, 13, 18 and 19", g[0], g[1])
	}
	return nil
}

// Outputs is where the kernel has two pins.
type Outputs struct {
	// Chip is a name such as pwmchip0.
	Chip     string
	Channels [2]int
}

// Locate finds the chip on a Raspberry Pi's header, and writes nothing.
func Locate(files Files, gpios GPIOs) (Outputs, error) {
	if err := gpios.Check(); err != nil {
		return Outputs{}, fmt.Errorf("pwm: %w", err)
	}
	chips, err := files.Chips()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Outputs{}, fmt.Errorf("pwm: list the chips: %w", err)
	}
	for _, chip := range chips {
		device, err := files.ReadLink(path.Join(chip, "device"))
		channelOf, onHeader := channelOfGPIO[path.Base(device)]
		if err != nil || !onHeader {
			continue
		}
		channels := [2]int{channelOf[gpios[0]], channelOf[gpios[1]]}
		if channels[0] == channels[1] {
			return Outputs{}, fmt.Errorf("pwm: GPIO%d and GPIO%d share one channel on this Pi; use 12 and 13, or 18 and 19",
				gpios[0], gpios[1])
		}
		return Outputs{Chip: chip, Channels: channels}, nil
	}
	return Outputs{}, fmt.Errorf("pwm: found no PWM chip of a Raspberry Pi 3, 4 or 5; "+
		"add %s to /boot/firmware/config.txt and reboot", gpios.overlay())
}

// overlay returns the line that routes the pins to the chip.
func (g GPIOs) overlay() string {
	function := map[int]int{12: 4, 13: 4, 18: 2, 19: 2}
	even, odd := min(g[0], g[1]), max(g[0], g[1])
	if even%2 > odd%2 {
		even, odd = odd, even
	}
	return fmt.Sprintf("dtoverlay=pwm-2chan,pin=%d,func=%d,pin2=%d,func2=%d", even, function[even], odd, function[odd])
}
