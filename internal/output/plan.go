package output

import (
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"
)

// Plan keeps the many outputs of one run apart from its inputs, and from each other.
type Plan struct {
	inputs  map[identity]string
	sources map[string]string // by where their outputs go
}

// identity is the same for a file by whichever link or mount it is reached.
type identity struct{ device, inode uint64 }

func identify(info fs.FileInfo) identity {
	stat := info.Sys().(*syscall.Stat_t)
	return identity{uint64(stat.Dev), stat.Ino} //nolint:unconvert // narrower on some systems
}

// NewPlan begins a run that reads some files.
func NewPlan(inputs []string) *Plan {
	p := &Plan{map[identity]string{}, map[string]string{}}
	for _, path := range inputs {
		if info, err := os.Stat(path); err == nil {
			p.inputs[identify(info)] = path
		}
	}
	return p
}

// Claim checks and returns the path for what is made of a source. If another
// source has the wanted one, it is the first of its numbered forms that none has.
func (p *Plan) Claim(k Kind, wanted, source string) (string, error) {
	for n := 1; ; n++ {
		path := numbered(wanted, n)
		target, err := follow(path)
		if err != nil {
			return "", failure(path, err)
		}
		target = strings.ToLower(target) // as on FAT, or a Mac
		if other, claimed := p.sources[target]; claimed && other != source {
			continue
		}
		if info, err := os.Stat(path); err == nil && p.inputs[identify(info)] != "" {
			return "", fmt.Errorf("%s would replace another input, %s; name another place", path, p.inputs[identify(info)])
		}
		p.sources[target] = source
		return path, k.Check(path)
	}
}
