package models

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"example.org/saccade/internal/files/tomlfile"
	"example.org/saccade/retina"
)

// The files of a pack's folder.
const (
	ManifestFile = "manifest.toml"
	WhatFile     = "what.onnx"
	WhereFile    = "where.onnx"
)

// Pack is a pair of networks and their manifest. It is immutable, and may be
// shared by goroutines that each open their own Eye.
type Pack struct {
	manifest    Manifest
	what, where []byte
	retina      func() (*retina.Retina, error)
}

// New makes a pack of two ONNX models, and notes their checksums in its manifest.
func New(m Manifest, what, where []byte) (*Pack, error) {
	if err := m.Check(); err != nil {
		return nil, fmt.Errorf("%s: %w", ManifestFile, err)
	}
	m.Version, m.What.SHA256, m.Where.SHA256 = FormatVersion, checksum(what), checksum(where)
	return &Pack{m, what, where, sync.OnceValues(func() (*retina.Retina, error) { return retina.New(m.Retina) })}, nil
}

// Load reads a pack from its folder.
func Load(folder fs.FS) (*Pack, error) {
	text, err := fs.ReadFile(folder, ManifestFile)
	if err != nil {
		return nil, err
	}
	var m Manifest
	err = tomlfile.Decode(ManifestFile, text, &m)
	// A later format's unknown keys are not the cause worth naming.
	if m.Version > FormatVersion {
		return nil, fmt.Errorf("it has format version %d, and this program reads up to %d", m.Version, FormatVersion)
	}
	if err != nil {
		return nil, err
	}
	if m.Version < 1 {
		return nil, errors.New(ManifestFile + " has no version")
	}
	what, err := readModel(folder, WhatFile, m.What.Model)
	if err != nil {
		return nil, err
	}
	where, err := readModel(folder, WhereFile, m.Where.Model)
	if err != nil {
		return nil, err
	}
	return New(m, what, where)
}

func readModel(folder fs.FS, name string, m Model) ([]byte, error) {
	data, err := fs.ReadFile(folder, name)
	if err == nil && checksum(data) != m.SHA256 {
		return nil, fmt.Errorf("%s is damaged or from another pack: its checksum is not the one in %s", name, ManifestFile)
	}
	return data, err
}

func checksum(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// Manifest returns the pack's manifest, whose slices and maps must not be changed.
func (p *Pack) Manifest() Manifest { return p.manifest }

// Retina returns the retina that feeds Where, which the first call builds.
func (p *Pack) Retina() *retina.Retina {
	r, _ := p.retina() // its options have passed the manifest's check
	return r
}

// Networks returns the ONNX models, which must not be changed.
func (p *Pack) Networks() (what, where []byte) { return p.what, p.where }

// Files returns the contents of the pack's folder, by name.
func (p *Pack) Files() (map[string][]byte, error) {
	manifest, err := toml.Marshal(p.manifest)
	return map[string][]byte{ManifestFile: manifest, WhatFile: p.what, WhereFile: p.where}, err
}
