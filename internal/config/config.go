// Package config reads the file given to --config, which describes a rig. Its
// keys are explained in docs/saccade.toml.
package config

import (
	"fmt"
	"math"
	"time"

	"example.org/saccade/internal/tomlfile"
)

// Version is the version of the file's format.
const Version = 1

// Config is the whole file, in the file's units.
type Config struct {
	Version int     `toml:"version"`
	Camera  Camera  `toml:"camera"`
	Head    Head    `toml:"head"`
	PCA9685 PCA9685 `toml:"pca9685"`
}

// Default returns the settings that hold without a file, and for every key that
// a file leaves out.
func Default() Config {
	return Config{Version: Version, Camera: defaultCamera(), Head: defaultHead(), PCA9685: defaultPCA9685()}
}

// Load reads the file at path over the defaults and checks its values.
func Load(path string) (Config, error) {
	c := Default()
	err := tomlfile.Read(path, &c)
	// The version comes first: it explains any keys that are unknown here.
	if c.Version != Version {
		return Config{}, fmt.Errorf("config: %s: version = %d, but this program reads version %d; "+
			"correct the file or update the program", path, c.Version, Version)
	}
	if err != nil {
		return Config{}, fmt.Errorf("config: %w", err)
	}
	if err := c.check(); err != nil {
		return Config{}, fmt.Errorf("config: %s: %w", path, err)
	}
	return c, nil
}

func (c Config) check() error {
	if err := c.Camera.check(); err != nil {
		return err
	}
	if err := c.Head.check(); err != nil {
		return err
	}
	return c.PCA9685.check(c.Head.Opts())
}

// within refuses a value outside [lowest, highest], which NaN always is.
func within[T int | float64](key string, value, lowest, highest T) error {
	if value >= lowest && value <= highest {
		return nil
	}
	return fmt.Errorf("%s = %v must be from %v to %v", key, value, lowest, highest)
}

// scaled returns a count of some unit, such as time.Millisecond, as a quantity.
func scaled[T ~int64](count float64, unit T) T { return T(math.Round(count * float64(unit))) }

// counted is the inverse of scaled.
func counted[T ~int64](quantity, unit T) float64 { return float64(quantity) / float64(unit) }

func micros(d time.Duration) float64 { return counted(d, time.Microsecond) }
