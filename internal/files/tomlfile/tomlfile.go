// Package tomlfile reads TOML strictly, with errors of one line that name the
// file, the line and the key.
package tomlfile

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read decodes the file at path as Decode does.
func Read(path string, into any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return Decode(path, data, into)
}

// Decode reads data over the defaults in the struct that into points to, and
// refuses any key for which it has no field. Errors begin with name.
//
// Ranges are the caller's to check, and TOML's floats include nan and inf.
func Decode(name string, data []byte, into any) error {
	text, err := AsUTF8(data)
	if err == nil {
		err = toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(into)
	}
	if err == nil {
		return nil
	}
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		first := &unknown.Errors[0]
		line, _ := first.Position()
		return fmt.Errorf("%s:%d: unknown key %q; check its spelling and its section",
			name, line, strings.Join(first.Key(), "."))
	}
	if malformed, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := malformed.Position()
		return fmt.Errorf("%s:%d: %s", name, line, describe(malformed))
	}
	return fmt.Errorf("%s: %w", name, err)
}

// AsUTF8 honours the byte order mark with which Windows editors begin a file.
func AsUTF8(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text, err
}

// goNames matches the parts of the decoder's messages that mean nothing to the
// author of the file.
var goNames = regexp.MustCompile(`^toml: |struct field .* of type `)

func describe(err *toml.DecodeError) string {
	message := goNames.ReplaceAllString(err.Error(), "")
	if key := err.Key(); len(key) > 0 {
		return fmt.Sprintf("key %q: %s", strings.Join(key, "."), message)
	}
	return message
}

// Within refuses a key's value outside [lowest, highest], which NaN always is.
func Within[T int | float64](key string, value, lowest, highest T) error {
	if value >= lowest && value <= highest {
		return nil
	}
	return fmt.Errorf("%s = %v must be from %v to %v", key, value, lowest, highest)
}

// QuarterTurn refuses a key's degrees unless a picture can be turned by them.
func QuarterTurn(key string, degrees int) error {
	if degrees%90 == 0 && degrees >= 0 && degrees < 360 {
		return nil
	}
	return fmt.Errorf("%s = %d must be 0, 90, 180 or 270", key, degrees)
}
