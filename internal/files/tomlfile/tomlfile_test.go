package tomlfile_test

import (
	"errors"
	"io/fs"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"example.org/saccade/internal/files/tomlfile"
)

type settings struct {
	Name  string `toml:"name"`
	Sizes []int  `toml:"sizes"`
	Train struct {
		Rate   float64 `toml:"rate"`
		Epochs int     `toml:"epochs"`
	} `toml:"train"`
}

func defaults() settings {
	s := settings{Name: "plain", Sizes: []int{1, 2, 3}}
	s.Train.Rate, s.Train.Epochs = 0.5, 10
	return s
}

func TestDecodeOverDefaults(t *testing.T) {
	const plain = "sizes = [7]\n[train]\nrate = 2 # an integer\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	if err != nil {
		t.Fatal(err)
	}
	want := defaults()
	want.Sizes, want.Train.Rate = []int{7}, 2
	for form, text := range map[string]string{
		"plain":  plain,
		"BOM":    "\ufeff" + plain,
		"CRLF":   strings.ReplaceAll(plain, "\n", "\r\n"),
		"UTF-16": wide,
	} {
		got := defaults()
		if err := tomlfile.Decode("a.toml", []byte(text), &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v; want %+v", form, got, err, want)
		}
	}
}

func TestErrorsAreOneLineAndSayWhere(t *testing.T) {
	for text, want := range map[string]string{
		"[train]\n\nepocs = 3\n":     `a.toml:3: unknown key "train.epocs"`,
		"[trian]\nepochs = 3\n":      `a.toml:1: unknown key "trian"`,
		"[train]\nrate = \"fast\"\n": `a.toml:2: key "train.rate": cannot decode TOML string into float64`,
		"[train]\nepochs = 2.5\n":    `a.toml:2: key "train.epochs": cannot decode TOML float into int`,
		"name = 'a'\nname = 'b'\n":   "a.toml:2: ",
		"[train]\nrate = 0,5\n":      "a.toml:2: ",
		"\nname =\n":                 "a.toml:2: ",
	} {
		got := defaults()
		err := tomlfile.Decode("a.toml", []byte(text), &got)
		if err == nil || !strings.HasPrefix(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%q: got %v, want one line that begins %q", text, err, want)
		}
	}
}

func TestReadMissingFile(t *testing.T) {
	err := tomlfile.Read(filepath.Join(t.TempDir(), "absent.toml"), new(settings))
	if !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v, want fs.ErrNotExist", err)
	}
}
