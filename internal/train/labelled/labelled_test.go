package labelled

import (
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"testing/fstest"

	"example.org/saccade/internal/process/must"
)

func TestWalkTellsPicturesFromAllElse(t *testing.T) {
	t.Chdir(t.TempDir())
	folder := fstest.MapFS{
		"cat/10.png": {}, "cat/2.png": {}, "cat/clip.mp4": {}, "cat/more.png/a.png": {}, "cat/Thumbs.db": {},
		"pack/manifest.toml": {}, "e.png": {}, "notes": {}, "gone": {Mode: fs.ModeSymlink, Data: []byte("nowhere")},
	}
	must.Do(t, os.CopyFS(".", folder))
	cat := Folder{Dir: "cat", Label: "cat", Pictures: []string{"cat/2.png", "cat/10.png"}, Others: []string{"clip.mp4", "more.png"}}
	if top, got := Walk("."); !slices.Equal(top.Pictures, []string{"e.png"}) || len(got) != 2 || !reflect.DeepEqual(got[0], cat) || got[1].Err == nil {
		t.Errorf("%+v, with subfolders %+v", top, got)
	}
	if files, err := List(".", []string{"cat"}); len(files) != 2 || err != nil {
		t.Errorf("beside a broken link: %v, %v", files, err)
	}
}

func TestFoldersGiveLabels(t *testing.T) {
	t.Chdir(t.TempDir())
	folder := fstest.MapFS{"cat/a.png": {}, "cat/._a.png": {}, "cat/.DS_Store": {}, "dog/b.jpg": {}, "_background/c.png": {}, ".trash/d.png": {}, "e.png": {}}
	must.Do(t, os.CopyFS(".", folder))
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
