package config

import (
	"bytes"
	_ "embed" // for the sample
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"example.org/saccade/internal/files/output"
	"example.org/saccade/internal/files/tomlfile"
)

//go:embed saccade.toml
var sample []byte

// read returns a file's text, or the commented defaults if there is no such file.
func read(path string) ([]byte, Config, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		text = sample
	} else if err != nil {
		return nil, Config{}, fmt.Errorf("config: %w", err)
	}
	return open(path, text)
}

// LoadOrDefault is Load for a file that Update may yet create.
func LoadOrDefault(path string) (Config, error) {
	_, c, err := read(path)
	return c, err
}

// Update changes those keys of a file in which two configurations differ, all at
// once or not at all. Its other keys and its comments stay as they are.
func Update(path string, from, to Config) error {
	text, _, err := read(path)
	if err != nil {
		return err
	}
	before, after := from.Keys(), to.Keys()
	for _, key := range slices.Sorted(maps.Keys(after)) {
		if after[key] != before[key] && err == nil {
			text, err = tomlfile.Set(text, key, after[key])
		}
	}
	if err == nil {
		_, err = decode(path, text)
	}
	if err == nil {
		err = output.Edit.WriteBytes(path, text)
	}
	if err != nil {
		return fmt.Errorf("%s is left as it was: %w", path, err)
	}
	return nil
}

// Keys returns the values by their dotted keys.
func (c Config) Keys() map[string]any {
	text, _ := toml.Marshal(c) // a Config has nothing that TOML cannot hold
	var tables map[string]any
	_ = toml.Unmarshal(text, &tables)
	keys := map[string]any{}
	var walk func(prefix string, table map[string]any)
	walk = func(prefix string, table map[string]any) {
		for key, value := range table {
			if inner, ok := value.(map[string]any); ok {
				walk(prefix+key+".", inner)
			} else {
				keys[prefix+key] = value
			}
		}
	}
	walk("", tables)
	return keys
}

// sampleLimits are an axis's limits as the first release's sample had them, where they
// stood for the travel before any calibration.
var sampleLimits = regexp.MustCompile(`(?m)^min_deg = -20 # \*.*?(\r?\n)max_deg = 20 # \*`)

// open decodes a file's text, and returns it as today's program would have it.
func open(path string, text []byte) ([]byte, Config, error) {
	c, err := decode(path, text)
	switch {
	case err != nil:
		return nil, c, err
	case c.Calibration.Head == "": // limits that nobody has chosen or measured are not the owner's
		text = sampleLimits.ReplaceAll(text, []byte("min_deg = -360 # your limits, which calibration keeps to${1}max_deg = 360"))
	case c.Calibration.Head == "visca" && c.VISCA.CountsPerDegree == 0 && !bytes.Contains(text, []byte("counts_per_deg")):
		// With no address, it was measured at this scale whatever the camera's model.
		if text, err = tomlfile.Set(text, "visca.counts_per_deg", 14.4); err != nil {
			return nil, c, err
		}
	default:
		return text, c, nil
	}
	c, err = decode(path, text)
	return text, c, err
}
