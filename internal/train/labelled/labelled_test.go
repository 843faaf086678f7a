package labelled

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"
)

func TestFoldersGiveLabels(t *testing.T) {
	t.Chdir(t.TempDir())
	folder := fstest.MapFS{"cat/a.png": {}, "cat/._a.png": {}, "cat/.DS_Store": {}, "dog/b.jpg": {}, "_background/c.png": {}, ".trash/d.png": {}, "e.png": {}}
	if err := os.CopyFS(".", folder); err != nil {
		t.Fatal(err)
	}
	cat, dog, both := File{filepath.Join("cat", "a.png"), "cat"}, File{filepath.Join("dog", "b.jpg"), "dog"}, []string{"dog", "cat"}
	for _, c := range []struct {
		path   string
		labels []string
		want   []File // nil for an error
	}{
		{".", both, []File{cat, dog}},
		{"dog", both, []File{dog}},
		{cat.Path, both, []File{cat}},
		{"e.png", []string{"cat"}, []File{{"e.png", "cat"}}},
		{"e.png", both, nil},
		{".", []string{"cat"}, nil},
		{"nowhere", both, nil},
	} {
		if got, err := List(c.path, c.labels); !slices.Equal(got, c.want) || (err != nil) != (c.want == nil) {
			t.Errorf("%s with %v: %v, %v", c.path, c.labels, got, err)
		}
	}
}
