package tomlfile_test

import (
	"errors"
	"io/fs"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"

	"example.org/saccade/internal/files/tomlfile"
	"example.org/saccade/internal/process/must"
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
	wide := must.Get(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain))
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

func TestSetChangesOneKeyAndNothingElse(t *testing.T) {
	for _, c := range [][2]string{
		{"", "\n[a.b]\nc = 2.5\n"},
		{"# mine\n[a.b]\nc   =  1 # why\nd = 'c = 1'", "# mine\n[a.b]\nc   =  2.5 # why\nd = 'c = 1'\n"},
		{"\ufeff[a.b] # here\r\nd = 1 # why\r\n\r\n[z]\r\n", "[a.b] # here\r\nd = 1 # why\r\nc = 2.5\r\n\r\n[z]\r\n"},
		{"[a.b]\n[a]\nx = 1\n", "[a.b]\nc = 2.5\n[a]\nx = 1\n"},
		{"[a]\nx = 1\n[z]\nc = 1\n", "[a]\nx = 1\n[z]\nc = 1\n\n[a.b]\nc = 2.5\n"},
		{"[a]\nb.d = true\n[z]\n", "[a]\nb.d = true\nb.c = 2.5\n[z]\n"},
		{"a.b.d = 1\n[z]\n", "a.b.d = 1\na.b.c = 2.5\n[z]\n"},
		{"[ A ]\n\"b\" . C = false\n", "[ A ]\n\"b\" . C = 2.5\n"},
		{"a = {b = {d = 1, c = \"x\"}}\n", "a = {b = {d = 1, c = 2.5}}\n"},
		{"[a]\nb = { d = 1 }\n", "[a]\nb = {c = 2.5,  d = 1 }\n"},
		{"a = {}\n", "a = {b.c = 2.5}\n"},
	} {
		got, err := tomlfile.Set([]byte(c[0]), "a.b.c", 2.5)
		if string(got) != c[1] || err != nil || toml.Unmarshal(got, new(any)) != nil {
			t.Errorf("%q became %q, %v; want %q", c[0], got, err, c[1])
		}
	}
}
