package tomlfile_test

import (
	"testing"

	"github.com/pelletier/go-toml/v2"

	"example.org/saccade/internal/files/tomlfile"
)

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
