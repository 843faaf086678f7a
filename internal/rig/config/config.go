// Package config reads the file given to --config, which describes a rig, and
// writes calibrations into it. Its keys are explained in saccade.toml.
package config

import (
	"cmp"
	"fmt"
	"math"
	"os"

	"example.org/saccade/internal/files/tomlfile"
	"example.org/saccade/internal/rig/heads"
	"example.org/saccade/internal/sim/spec"
)

// Version is the version of the file's format.
const Version = 1

// Config is the whole file, in the file's units.
type Config struct {
	Version     int         `toml:"version"`
	Camera      Camera      `toml:"camera"`
	Head        Head        `toml:"head"`
	Calibration Calibration `toml:"calibration"`
	heads.Settings
	Sim spec.Rig `toml:"sim"`
}

// Default returns the settings that hold without a file, and for every key that
// a file leaves out.
func Default() Config {
	return Config{Version: Version, Camera: defaultCamera(), Head: defaultHead(), Settings: heads.Default(), Sim: spec.Default}
}

// Load reads the file at path over the defaults and checks its values. An empty
// path gives the defaults.
func Load(path string) (Config, error) {
	if path == "" {
		return Default(), nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return Config{}, fmt.Errorf("config: %w", err)
	}
	_, c, err := open(path, text)
	return c, err
}

func decode(path string, text []byte) (Config, error) {
	c := Default()
	err := tomlfile.Decode(path, text, &c)
	// The version comes first: it explains any keys that are unknown here.
	if c.Version != Version {
		return Config{}, fmt.Errorf("config: %s: version = %d, but this program reads version %d; "+
			"correct the file or update the program", path, c.Version, Version)
	}
	if err != nil {
		return Config{}, fmt.Errorf("config: %w", err)
	}
	drivers := c.Settings
	if err := cmp.Or(c.Camera.check(), c.Head.check(), c.Calibration.check(), drivers.Check(), c.Sim.Check()); err != nil {
		return Config{}, fmt.Errorf("config: %s: %w", path, err)
	}
	return c, nil
}

var within = tomlfile.Within[float64]

// scaled returns a count of some unit, such as time.Millisecond, as a quantity.
func scaled[T ~int64](count float64, unit T) T { return T(math.Round(count * float64(unit))) }

// counted is the inverse of scaled.
func counted[T ~int64](quantity, unit T) float64 { return float64(quantity) / float64(unit) }
