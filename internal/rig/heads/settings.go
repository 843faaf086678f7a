package heads

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"example.org/saccade/actuator"
	"example.org/saccade/actuator/pca9685"
	"example.org/saccade/actuator/pwm"
	"example.org/saccade/actuator/servo"
	"example.org/saccade/actuator/visca"
	"example.org/saccade/internal/files/tomlfile"
)

// Settings are the heads' sections of the configuration file, in the file's units.
type Settings struct {
	Servos   Servos   `toml:"servos"`
	PCA9685  PCA9685  `toml:"pca9685"`
	Pimoroni Pimoroni `toml:"pimoroni"`
	PWM      PWM      `toml:"pwm"`
	VISCA    VISCA    `toml:"visca"`
}

// Servos bounds the pulses of every head but a VISCA camera.
type Servos struct {
	MinPulse float64 `toml:"min_pulse_us"`
	MaxPulse float64 `toml:"max_pulse_us"`
}

// PCA9685 says where the chip is, and which outputs have the servos.
type PCA9685 struct {
	Bus           int             `toml:"bus"`
	Address       pca9685.Address `toml:"address"`
	FirstChannel  int             `toml:"first_channel"`
	SecondChannel int             `toml:"second_channel"`
}

// Pimoroni says where the HAT is.
type Pimoroni struct {
	Bus int `toml:"bus"`
}

// PWM says which pins have the servos.
type PWM struct {
	FirstGPIO  int `toml:"first_gpio"`
	SecondGPIO int `toml:"second_gpio"`
}

// VISCA describes the model of camera. A zero leaves the scale, the speed or the port to the driver.
type VISCA struct {
	CountsPerDegree float64 `toml:"counts_per_deg"`
	PanReach        float64 `toml:"pan_reach_deg"`
	TiltReach       float64 `toml:"tilt_reach_deg"`
	FullSpeed       float64 `toml:"full_speed_deg_per_s"`
	LocalPort       uint16  `toml:"local_port"`
}

// Default returns the drivers' defaults.
func Default() Settings {
	const headerBus = 1 // pins 3 and 5 of a Raspberry Pi
	chip, pins, camera := pca9685.DefaultOpts, pwm.DefaultOpts.GPIOs, visca.DefaultOpts
	return Settings{
		Servos:   Servos{MinPulse: micros(servo.DefaultBounds.Min), MaxPulse: micros(servo.DefaultBounds.Max)},
		PCA9685:  PCA9685{Bus: headerBus, Address: chip.Address, FirstChannel: chip.Channels[0], SecondChannel: chip.Channels[1]},
		Pimoroni: Pimoroni{Bus: headerBus},
		PWM:      PWM{FirstGPIO: pins[0], SecondGPIO: pins[1]},
		VISCA: VISCA{
			CountsPerDegree: camera.CountsPerDegree,
			PanReach:        actuator.InDegrees(camera.Reach[0].Max),
			TiltReach:       actuator.InDegrees(camera.Reach[1].Max),
			FullSpeed:       float64(camera.FullSpeed),
		},
	}
}

// Check returns the first fault in any section, under the name of its key.
func (s Settings) Check() error {
	// Numbers are bounded first, since NaN has no conversion to a duration or an angle.
	if err := cmp.Or(
		tomlfile.Within("servos.min_pulse_us", s.Servos.MinPulse, micros(servo.Widest.Min), micros(servo.Narrowest.Min)),
		tomlfile.Within("servos.max_pulse_us", s.Servos.MaxPulse, micros(servo.Narrowest.Max), micros(servo.Widest.Max)),
		tomlfile.Within("pca9685.bus", s.PCA9685.Bus, 0, 255),
		tomlfile.Within("pimoroni.bus", s.Pimoroni.Bus, 0, 255),
		tomlfile.Within("visca.counts_per_deg", cmp.Or(s.VISCA.CountsPerDegree, 1), 1, 1000),
		tomlfile.Within("visca.pan_reach_deg", s.VISCA.PanReach, 1, 180),
		tomlfile.Within("visca.tilt_reach_deg", s.VISCA.TiltReach, 1, 180),
		tomlfile.Within("visca.full_speed_deg_per_s", cmp.Or(s.VISCA.FullSpeed, 1), 1, 1000),
	); err != nil {
		return err
	}
	return cmp.Or(
		under("pca9685.address", s.PCA9685.Address.Check()),
		under("pca9685.first_channel, pca9685.second_channel", s.PCA9685Opts().Channels.Check()),
		under("pwm.first_gpio, pwm.second_gpio", s.pwmOpts().GPIOs.Check()),
		under("visca.counts_per_deg", s.viscaOpts(visca.DefaultOpts.MaxSpeed).Check()),
	)
}

// PCA9685Opts returns the options for pca9685.New.
func (s Settings) PCA9685Opts() pca9685.Opts {
	return pca9685.Opts{
		Address:  s.PCA9685.Address,
		Channels: pca9685.Channels{s.PCA9685.FirstChannel, s.PCA9685.SecondChannel},
		Pulses:   s.Servos.bounds(),
	}
}

func (s Settings) pwmOpts() pwm.Opts {
	opts := pwm.DefaultOpts
	opts.GPIOs, opts.Pulses = pwm.GPIOs{s.PWM.FirstGPIO, s.PWM.SecondGPIO}, s.Servos.bounds()
	return opts
}

func (s Settings) viscaOpts(maxSpeed actuator.Speed) visca.Opts {
	eitherWay := func(degrees float64) actuator.Range {
		return actuator.Range{Min: actuator.Angle(-degrees), Max: actuator.Angle(degrees)}
	}
	return visca.Opts{
		CountsPerDegree: s.VISCA.CountsPerDegree,
		Reach:           [2]actuator.Range{eitherWay(s.VISCA.PanReach), eitherWay(s.VISCA.TiltReach)},
		FullSpeed:       actuator.Speed(s.VISCA.FullSpeed),
		MaxSpeed:        maxSpeed,
		LocalPort:       s.VISCA.LocalPort,
	}
}

func (s Servos) bounds() servo.Bounds {
	duration := func(us float64) time.Duration { return time.Duration(math.Round(us * float64(time.Microsecond))) }
	return servo.Bounds{Min: duration(s.MinPulse), Max: duration(s.MaxPulse)}
}

func micros(d time.Duration) float64 { return float64(d) / float64(time.Microsecond) }

// under puts a driver's objection under the keys that caused it.
func under(keys string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", keys, err)
}
