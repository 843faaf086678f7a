package output

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// Plan keeps the many outputs of one run apart from its inputs, and from each other.
type Plan struct {
	inputs  map[identity]string
	sources map[string]string // by where their outputs go
	folding map[string]bool   // whether a folder ignores case
}

// identity is the same for a file by whichever link or mount it is reached.
type identity struct{ device, inode uint64 }

func identify(info fs.FileInfo) identity {
	stat := info.Sys().(*syscall.Stat_t)
	return identity{uint64(stat.Dev), stat.Ino} //nolint:unconvert // narrower on some systems
}

// NewPlan begins a run that reads some files.
func NewPlan(inputs []string) *Plan {
	p := &Plan{map[identity]string{}, map[string]string{}, map[string]bool{}}
	for _, path := range inputs {
		if info, err := os.Stat(path); err == nil {
			p.inputs[identify(info)] = path
		}
	}
	return p
}

// Claim checks and returns the path for what is made of a source. If another source has
// the wanted one, in this run or by its seal, it is the first of its numbered forms that none has.
func (p *Plan) Claim(k Kind, wanted, source string) (string, error) {
	for n := 1; ; n++ {
		path := numbered(wanted, n)
		target, err := follow(path)
		if err != nil {
			return "", failure(path, err)
		}
		target = p.folded(target)
		if other, claimed := p.sources[target]; claimed && other != source || k.ofAnotherSubject(path) {
			continue
		}
		if info, err := os.Stat(path); err == nil && p.inputs[identify(info)] != "" {
			return "", fmt.Errorf("%s would replace another input, %s; name another place", path, p.inputs[identify(info)])
		}
		p.sources[target] = source
		return path, k.Check(path)
	}
}

// folded returns a path in lower case if its folder ignores case, as on FAT or a Mac.
func (p *Plan) folded(path string) string {
	dir := filepath.Dir(path)
	if _, known := p.folding[dir]; !known {
		p.folding[dir] = ignoresCase(dir)
	}
	if p.folding[dir] {
		return strings.ToLower(path)
	}
	return path
}

func ignoresCase(dir string) bool {
	probe, err := os.CreateTemp(dir, ".saccade-")
	if err != nil {
		return false // nor can any output be written there
	}
	defer func() { _ = os.Remove(probe.Name()) }()
	_ = probe.Close()
	_, err = os.Lstat(filepath.Join(dir, strings.ToUpper(filepath.Base(probe.Name()))))
	return err == nil
}
