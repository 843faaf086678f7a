// Package heads opens the pan-tilt head that the user names, with its settings,
// for one process at a time.
package heads

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"periph.io/x/conn/v3/i2c"

	"example.org/saccade/actuator"
	"example.org/saccade/actuator/i2cbus"
	"example.org/saccade/actuator/pca9685"
	"example.org/saccade/actuator/pimoroni"
	"example.org/saccade/actuator/pwm"
	"example.org/saccade/actuator/visca"
)

const (
	kindNone     = "none"
	kindPCA9685  = "pca9685"
	kindPimoroni = "pimoroni"
	kindPWM      = "pwm"
	kindVISCA    = "visca"

	viscaPrefix = kindVISCA + "://"
	choices     = "pca9685, pimoroni, pwm or visca://HOST[:PORT]"
)

// Name is a head as the user names it. The zero value is none.
type Name struct {
	kind   string
	camera visca.Address
}

// UnmarshalText reads none, pca9685, pimoroni, pwm or visca://HOST[:PORT].
func (n *Name) UnmarshalText(text []byte) error {
	switch name := string(text); {
	case name == kindNone:
		*n = Name{}
	case name == kindPCA9685 || name == kindPimoroni || name == kindPWM:
		*n = Name{kind: name}
	case name == kindVISCA:
		return errors.New("visca needs the camera's address, as in visca://192.168.0.100")
	case strings.HasPrefix(name, viscaPrefix):
		camera, err := visca.ParseAddress(strings.TrimSuffix(strings.TrimPrefix(name, viscaPrefix), "/"))
		if err != nil {
			return err
		}
		*n = Name{kind: kindVISCA, camera: camera}
	default:
		// Not quoted, since it may be a camera's URL with a password.
		return errors.New("unknown head; use none, " + choices)
	}
	return nil
}

// Kind returns "none", "pca9685", "pimoroni", "pwm" or "visca".
func (n Name) Kind() string { return cmp.Or(n.kind, kindNone) }

// Place tells the head from the others that one computer can reach.
func (n Name) Place(s Settings) string {
	switch n.kind {
	case kindPCA9685:
		return fmt.Sprintf("%s %d %#x", n.kind, s.PCA9685.Bus, uint16(s.PCA9685.Address))
	case kindPimoroni:
		return fmt.Sprint(n.kind, " ", s.Pimoroni.Bus)
	case kindPWM:
		return fmt.Sprint(n.kind, " ", min(s.PWM.FirstGPIO, s.PWM.SecondGPIO))
	}
	return strings.ToLower(n.String())
}

// String returns a text that UnmarshalText reads as the same name.
func (n Name) String() string {
	if n.kind == kindVISCA {
		return viscaPrefix + n.camera.String()
	}
	return n.Kind()
}

// Device is an open head.
type Device struct {
	actuator.Driver
	held []io.Closer // locks first
}

// Close closes the bus or the socket, and then unlocks the head. It does not
// release the motors. It is safe to repeat.
func (d *Device) Close() error {
	var err error
	for _, closer := range slices.Backward(d.held) {
		err = cmp.Or(err, closer.Close())
	}
	d.held = nil
	return err
}

// Open locks a head and then opens its driver, without moving it. maxSpeed is for
// a head that limits its own speed, as a VISCA camera does. Until it is closed, Ctrl-Z
// releases the motors before it suspends the process.
func Open(name Name, s Settings, maxSpeed actuator.Speed) (*Device, error) {
	d, err := thisMachine(lockMachine).open(name, s, maxSpeed)
	if err != nil {
		return nil, err
	}
	driver := &Suspendable{Driver: d.Driver}
	d.Driver, d.held = driver, append(d.held, obeyJobControl(driver))
	return d, nil
}

// Release stops driving a head, unless another process that is running has it.
func Release(name Name, s Settings, maxSpeed actuator.Speed) error {
	d, err := thisMachine(lockOrOverride).open(name, s, maxSpeed)
	if err != nil {
		return err
	}
	return errors.Join(d.Release(), d.Close())
}

func thisMachine(lock func(key string) (io.Closer, error)) machine {
	return machine{lock: lock, openBus: i2cbus.Open, pwmFiles: pwm.Sysfs}
}

// machine is what a head is reached through.
type machine struct {
	lock     func(key string) (io.Closer, error)
	openBus  func(number int) (i2c.BusCloser, error)
	pwmFiles pwm.Files
}

func (m machine) open(name Name, s Settings, maxSpeed actuator.Speed) (d *Device, err error) {
	if err := s.Check(); err != nil {
		return nil, err
	}
	d = &Device{}
	if d.Driver, err = m.openDriver(d, name, s, maxSpeed); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// openDriver leaves what it locks and opens in d, even if it fails.
func (m machine) openDriver(d *Device, name Name, s Settings, maxSpeed actuator.Speed) (actuator.Driver, error) {
	switch name.kind {
	case kindPCA9685:
		bus, err := m.claimI2C(d, s.PCA9685.Bus, uint16(s.PCA9685.Address))
		if err != nil {
			return nil, err
		}
		return pca9685.New(bus, s.PCA9685Opts())
	case kindPimoroni:
		bus, err := m.claimI2C(d, s.Pimoroni.Bus, pimoroni.Address)
		if err != nil {
			return nil, err
		}
		return pimoroni.New(bus, pimoroni.Opts{Pulses: s.Servos.bounds()})
	case kindPWM:
		return m.openPWM(d, s.pwmOpts())
	case kindVISCA:
		return m.openVISCA(d, name.camera, s.viscaOpts(maxSpeed))
	}
	return nil, errors.New("no head is named; choose " + choices)
}

func (m machine) openPWM(d *Device, opts pwm.Opts) (actuator.Driver, error) {
	outputs, err := pwm.Locate(m.pwmFiles, opts.GPIOs)
	if err != nil {
		return nil, err
	}
	// One lock each, in order, so that heads with only one channel in common clash too.
	for _, channel := range slices.Sorted(slices.Values(outputs.Channels[:])) {
		if err := m.claim(d, fmt.Sprintf("%s-pwm%d", outputs.Chip, channel)); err != nil {
			return nil, err
		}
	}
	return pwm.New(m.pwmFiles, opts)
}

func (m machine) openVISCA(d *Device, address visca.Address, opts visca.Opts) (actuator.Driver, error) {
	resolved, err := address.Resolve()
	if err != nil {
		return nil, err
	}
	if err := m.claim(d, "visca-"+resolved.String()); err != nil {
		return nil, err
	}
	camera, err := visca.New(resolved.String(), opts)
	if err != nil {
		return nil, err
	}
	d.held = append(d.held, camera)
	return camera, nil
}

// claimI2C locks one address, and opens its bus.
func (m machine) claimI2C(d *Device, number int, address uint16) (i2c.Bus, error) {
	if err := m.claim(d, fmt.Sprintf("i2c-%d-%#x", number, address)); err != nil {
		return nil, err
	}
	bus, err := m.openBus(number)
	if err != nil {
		return nil, err
	}
	d.held = append(d.held, bus)
	return bus, nil
}

func (m machine) claim(d *Device, key string) error {
	lock, err := m.lock(key)
	switch {
	case errors.Is(err, ErrBusy):
		return fmt.Errorf("%s: %w; stop that one first (pgrep -l controller finds it)", key, err)
	case err != nil:
		return fmt.Errorf("lock the head at %s: %w", key, err)
	}
	d.held = append(d.held, lock)
	return nil
}
