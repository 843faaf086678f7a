package web

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// wellFormed tokens need no escaping in a URL, and are too long to guess.
var wellFormed = regexp.MustCompile(`^[\w-]{16,256}$`)

// Token returns the token in a file that only its owner can read, which the first call makes.
func Token(path string) (string, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = makeToken(path); err == nil {
			info, err = os.Stat(path)
		}
	}
	if err != nil {
		return "", fmt.Errorf("cannot keep a token: %w", err)
	}
	if info.Mode().Perm()&0o077 != 0 {
		return "", fmt.Errorf("other users can read the token in %s; delete the file to get a new one, or chmod 600 it", path)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return "", fmt.Errorf("cannot read the token: %w", err)
	}
	if token := strings.TrimSpace(string(text)); wellFormed.MatchString(token) {
		return token, nil
	}
	return "", fmt.Errorf("%s must hold 16 to 256 letters, digits, - or _; delete it to get a new token", path)
}

// makeToken links a finished file into place, so that programs that start together agree.
func makeToken(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".token") // with mode 0600
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = fmt.Fprintln(draft, rand.Text())
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Link(draft.Name(), path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
