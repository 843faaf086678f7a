package output_test

import (
	"bytes"
	"errors"
	"image"
	"image/jpeg"
	"image/png"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"example.org/saccade/internal/files/output"
	"example.org/saccade/internal/process/must"
)

var (
	figure = output.Sealed("a figure")
	table  = output.Text("a table", "Table")
)

func check(t *testing.T, errs ...error) {
	t.Helper()
	must.Do(t, errors.Join(errs...))
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return string(data)
}

func put(path, text string) error { return os.WriteFile(path, []byte(text), 0o666) }

// expectOnly checks the working directory, for drafts above all.
func expectOnly(t *testing.T, want string) {
	t.Helper()
	if names, _ := filepath.Glob("*"); strings.Join(names, " ") != want {
		t.Errorf("the folder holds %q, want %s", names, want)
	}
}

var picture = image.NewGray(image.Rect(0, 0, 9, 7))

func asPNG(w io.Writer) error  { return png.Encode(w, picture) }
func asJPEG(w io.Writer) error { return jpeg.Encode(w, picture, nil) }

func TestOnlyAnUntouchedFileOfTheSameKindIsReplaced(t *testing.T) {
	for name, encode := range map[string]func(io.Writer) error{"a.png": asPNG, "a.jpg": asJPEG} {
		t.Chdir(t.TempDir())
		check(t, put(name, ""), figure.Write(name, encode), figure.Write(name, encode))
		own := read(t, name)
		if decoded, _, err := image.Decode(strings.NewReader(own)); err != nil || decoded.Bounds() != picture.Rect {
			t.Errorf("%s does not decode: %v", name, err)
		}
		var photo bytes.Buffer
		check(t, encode(&photo), output.Sealed("a sketch").Write("other", encode))
		for what, text := range map[string]string{
			"a photo": photo.String(), "an edited figure": own[:40] + "?" + own[41:], "another kind": read(t, "other"), "a note": "x",
		} {
			check(t, put(name, text))
			if err := figure.Write(name, encode); !errors.Is(err, output.ErrTaken) || read(t, name) != text {
				t.Errorf("%s at %s: %v", what, name, err)
			}
		}
		expectOnly(t, name+" other")
	}
}

func TestWhatIsNoFileIsRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, os.Mkdir("folder", 0o777), syscall.Mkfifo("pipe", 0o666), os.Symlink("pipe", "link"), os.Symlink("loop", "loop"))
	for _, path := range []string{"folder", "pipe", "link", "loop", "missing/a", "missing/"} {
		if err := output.Edit.Check(path); err == nil || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: %v", path, err)
		}
	}
	expectOnly(t, "folder link loop pipe")
}

func TestLinksAndModesStay(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, os.MkdirAll("a/b", 0o777), os.Symlink("a/b", "b"), os.Symlink("../table", "b/link"))
	check(t, table.WriteBytes("b/link", []byte("Table 1")), os.Chmod("a/table", 0o660), os.Link("a/table", "backup"))
	check(t, table.WriteBytes("b/link", []byte("Table 2")))
	info, err := os.Stat("a/table")
	_, linkErr := os.Readlink("b/link")
	check(t, err, linkErr)
	if got := read(t, "a/table") + read(t, "backup"); got != "Table 2Table 1" || info.Mode() != fs.FileMode(0o660) {
		t.Errorf("%q with mode %v", got, info.Mode())
	}
}

func TestAFullDiskLeavesAllOfASetAsItWas(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, put("a", "Table a"), put("b", "Table b"))
	a, errA := table.Create("a")
	b, errB := table.Create("b")
	var usual syscall.Rlimit
	check(t, errA, errB, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 10, Max: usual.Max}))
	_, _ = io.WriteString(a, "Table")
	_, _ = io.WriteString(b, "Table, but too long") // a careless caller
	check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))
	if err := output.Commit(a, b); !errors.Is(err, syscall.EFBIG) || read(t, "a")+read(t, "b") != "Table aTable b" {
		t.Errorf("%v: %q", err, read(t, "a")+read(t, "b"))
	}
	expectOnly(t, "a b")
}

func TestAFileThatComesDuringTheWorkStays(t *testing.T) {
	t.Chdir(t.TempDir())
	err := figure.Write("a.png", func(w io.Writer) error { return errors.Join(put("a.png", "mine"), asPNG(w)) })
	if !errors.Is(err, output.ErrTaken) || read(t, "a.png") != "mine" {
		t.Error(err)
	}
	expectOnly(t, "a.png")
}

func TestTheLongestNameIsWritten(t *testing.T) {
	check(t, figure.Write(filepath.Join(t.TempDir(), strings.Repeat("a", 251)+".png"), asPNG))
}
