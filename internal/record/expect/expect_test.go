package expect

import (
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func found(frame uint64, label string, x float64) Answer {
	return Answer{Frame: frame, Found: true, Label: label, X: &x, Y: new(50.0)}
}

func TestCompare(t *testing.T) {
	file := File{Tolerance: 4, Answers: []Answer{found(0, "7", 10), found(0, "2", 90), {Frame: 1}, {Frame: 2, Found: true, Label: "5"}}}
	for want, got := range map[string][]Answer{
		"":                                     {found(0, "2", 87), found(0, "7", 14), {Frame: 1}, found(2, "5", 99)},
		`frame 0: expected "7" at (10, 50), g`: {found(0, "7", 15), found(0, "2", 90), {Frame: 1}, found(2, "5", 0)},
		`frame 0: expected "2" at (90, 50) to`: {found(0, "7", 10), {Frame: 1}, found(2, "5", 0)},
		`frame 1: expected nothing, got "1"`:   {found(0, "7", 10), found(0, "2", 90), found(1, "1", 0), found(2, "5", 0)},
		`frame 2: expected "5", got "6"`:       {found(0, "7", 10), found(0, "2", 90), {Frame: 1}, found(2, "6", 0)},
		"frame 1 is missing":                   {found(0, "7", 10), found(0, "2", 90), found(2, "5", 0)},
		"frame 3: got nothing, which is not":   {found(0, "7", 10), found(0, "2", 90), {Frame: 1}, found(2, "5", 0), {Frame: 3}},
	} {
		differences := file.Compare(got)
		if len(differences) != min(len(want), 1) || !strings.HasPrefix(strings.Join(differences, ""), want) {
			t.Errorf("want %q, got %q", want, differences)
		}
	}
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	path := filepath.Join(t.TempDir(), "expect.toml")
	want := File{formatVersion, 2.5, []Answer{found(3, `l'été "7"`, 10.5), {File: "a\nb's.png"}}, nil}
	if err := want.Write(path); err != nil {
		t.Fatal(err)
	}
	if got, err := Read(path); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%+v, %v", got, err)
	}
}

func TestNamesTellFilesApart(t *testing.T) {
	got := Names([]string{"/data/a/x.png", "/data/b/x.png", "./x.png", "/data/a/y.png", "z.png", "z.png"})
	if want := []string{"a/x.png", "b/x.png", "x.png", "y.png", "z.png", "z.png"}; !reflect.DeepEqual(got, want) {
		t.Errorf("%q", got)
	}
}
