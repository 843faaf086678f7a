package config

import (
	"bytes"
	"regexp"

	"example.org/saccade/internal/files/tomlfile"
)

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
