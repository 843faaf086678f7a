package pwm

import (
	"cmp"
	"os"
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
