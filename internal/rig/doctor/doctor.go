// Package doctor looks over a machine and its rig, and says what to do about
// whatever is wrong. It moves nothing.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"periph.io/x/conn/v3/i2c"

	"example.org/saccade/actuator"
	"example.org/saccade/actuator/i2cbus"
	"example.org/saccade/actuator/pimoroni"
	"example.org/saccade/actuator/pwm"
	"example.org/saccade/camera"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/rig/cameras"
	"example.org/saccade/internal/rig/config"
	"example.org/saccade/internal/rig/heads"
)

// Status is how a check came out.
type Status string

// The statuses. A note is of something that this rig may not need.
const (
	OK     Status = "ok"
	Note   Status = "note"
	Failed Status = "failed"
)

// Finding is the event of one check. Unless all is well, its message has the remedy.
type Finding struct {
	Event   string `json:"event"`
	Check   string `json:"check"`
	Status  Status `json:"status"`
	Message string `json:"message"`
}

func (f Finding) String() string {
	return fmt.Sprintf("%-7s%-8s %s", f.Status, f.Check, events.Printable(f.Message))
}

// Patient is what is looked over.
type Patient struct {
	Config, Camera string // either may be empty
	Head           heads.Name
	// Runtime loads ONNX Runtime and runs a pack.
	Runtime func() error
	Machine

	settings config.Config
}

// Machine is how the hardware is reached.
type Machine struct {
	OpenBus   func(number int) (i2c.BusCloser, error)
	OpenHead  func(heads.Name, heads.Settings, actuator.Speed) (*heads.Device, error)
	PWM       pwm.Files
	Throttled func(context.Context) ([]byte, error) // as vcgencmd get_throttled
}

// ThisMachine is the real one.
var ThisMachine = Machine{i2cbus.Open, heads.Open, pwm.Sysfs, func(ctx context.Context) ([]byte, error) {
	return exec.CommandContext(ctx, "vcgencmd", "get_throttled").Output()
}}

// Examine makes every check, and reports each as it is done.
func Examine(ctx context.Context, p Patient, report func(Finding) error) error {
	for _, check := range []struct {
		name string
		run  func(context.Context) (Status, string)
	}{
		{"runtime", p.runtime}, {"config", p.config}, {"camera", p.camera}, {"i2c", p.i2c}, {"pwm", p.pwm}, {"head", p.head}, {"power", p.power},
	} {
		status, message := check.run(ctx)
		if err := errors.Join(ctx.Err(), report(Finding{"check", check.name, status, message})); err != nil {
			return err
		}
	}
	return nil
}

func (p *Patient) runtime(context.Context) (Status, string) {
	if err := p.Runtime(); err != nil {
		return Failed, err.Error()
	}
	return OK, "ONNX Runtime runs the digits pack"
}

func (p *Patient) config(context.Context) (Status, string) {
	settings, err := config.Load(p.Config)
	if err != nil {
		p.settings = config.Default()
		return Failed, err.Error()
	}
	p.settings = settings
	head := p.Head.String()
	if head == "none" {
		head = settings.Calibration.Head
	}
	switch rig, err := settings.Rig(head); {
	case err != nil:
		return Failed, err.Error()
	case !rig.Calibrated:
		return Note, "not calibrated, so a head keeps near home and does not pursue; run controller calibrate, and give its file with --config"
	}
	panMin, panMax := settings.Head.Pan.Limits()
	tiltMin, tiltMax := settings.Head.Tilt.Limits()
	return OK, fmt.Sprintf("calibrated for %s: pan %g° to %g°, tilt %g° to %g°", head, panMin, panMax, tiltMin, tiltMax)
}

func (p *Patient) camera(ctx context.Context) (Status, string) {
	const watch, dark, slow = time.Second, 20, 10
	if p.Camera == "" {
		return Note, "not tried; name it with --camera, such as rpicam or 0"
	}
	source, err := cameras.Opts(p.settings.Camera).Open(ctx, p.Camera)
	if err != nil {
		return Failed, err.Error()
	}
	defer func() { _ = source.Close() }()
	first, err := source.Next(ctx)
	last := first
	for err == nil && source.Live() && last.Captured.Sub(first.Captured) < watch {
		last, err = source.Next(ctx)
	}
	if err != nil {
		return Failed, err.Error()
	}
	window, size := camera.NewWindow(1, false), last.Size()
	window.Taps = camera.MaxTaps
	window.Read(&last, camera.Gaze{X: float64(size.X) / 2, Y: float64(size.Y) / 2, Scale: float64(min(size.X, size.Y))})
	about, rate := fmt.Sprintf("%s gives %dx%d", source.Name(), size.X, size.Y), float64(last.Seq-first.Seq)/last.Captured.Sub(first.Captured).Seconds()
	switch {
	case !source.Live():
		return failedIf(p.Head.Kind() != "none"), about + ", but is a recording; a head needs a live camera"
	case window.Planes[0][0] < dark:
		return Note, about + ", all dark; switch a light on, and take the cap off the lens"
	case rate < slow:
		return Note, fmt.Sprintf("%s at only %.1f frames a second; give it more light, or ask for a smaller picture", about, rate)
	}
	return OK, fmt.Sprintf("%s at %.0f frames a second", about, rate)
}

// failedIf returns the status of something that is missing.
func failedIf(needed bool) Status {
	if needed {
		return Failed
	}
	return Note
}

// i2c reads a byte from the addresses of the known heads, and troubles no other device.
func (p *Patient) i2c(context.Context) (Status, string) {
	kind, number := p.Head.Kind(), p.settings.PCA9685.Bus
	if kind == "pimoroni" {
		number = p.settings.Pimoroni.Bus
	}
	missing := failedIf(kind == "pca9685" || kind == "pimoroni")
	bus, err := p.OpenBus(number)
	if err != nil {
		return missing, err.Error()
	}
	defer func() { _ = bus.Close() }()
	var found []string
	for i, address := range [2]uint16{uint16(p.settings.PCA9685.Address), pimoroni.Address} {
		if bus.Tx(address, nil, make([]byte, 1)) == nil {
			found = append(found, fmt.Sprintf("%#x answers, as --actuator %s would", address, [2]string{"pca9685", "pimoroni"}[i]))
		}
	}
	if found == nil {
		return missing, fmt.Sprintf("no servo board answers on bus %d; check its seating or wiring, and look for its address with i2cdetect -y %[1]d", number)
	}
	return OK, strings.Join(found, "; ")
}

func (p *Patient) pwm(context.Context) (Status, string) {
	outputs, err := pwm.Locate(p.PWM, pwm.GPIOs{p.settings.PWM.FirstGPIO, p.settings.PWM.SecondGPIO})
	if err != nil {
		return failedIf(p.Head.Kind() == "pwm"), err.Error()
	}
	return OK, fmt.Sprintf("%s has channels %d and %d, for --actuator pwm", outputs.Chip, outputs.Channels[0], outputs.Channels[1])
}

func (p *Patient) head(context.Context) (Status, string) {
	if p.Head.Kind() == "none" {
		return Note, "not tried; name it with --actuator"
	}
	opts := p.settings.Head.Opts()
	device, err := p.OpenHead(p.Head, p.settings.Settings, opts.MaxSpeed)
	if err == nil {
		err = errors.Join(opts.Check(device.Traits()), device.Close())
	}
	if err != nil {
		return Failed, err.Error()
	}
	return OK, p.Head.String() + " is free, and may be used"
}

func (p *Patient) power(ctx context.Context) (Status, string) {
	const lowNow, lowSinceBoot, remedy = 1, 1 << 16, "; use the official supply and cable, and give the servos a supply of their own"
	output, err := p.Throttled(ctx)
	if errors.Is(err, exec.ErrNotFound) {
		return Note, "not tried: there is no vcgencmd, as on any machine but a Raspberry Pi"
	}
	var flags uint32
	if err == nil {
		_, err = fmt.Sscanf(string(output), "throttled=0x%x", &flags)
	}
	switch {
	case err != nil:
		return Note, fmt.Sprintf("vcgencmd get_throttled failed (%v); run sudo usermod -aG video $USER and log in again", err)
	case flags&lowNow != 0:
		return Failed, "the voltage is too low" + remedy
	case flags&lowSinceBoot != 0:
		return Failed, "the voltage has been too low since the last boot" + remedy
	}
	return OK, "no under-voltage since the last boot"
}
