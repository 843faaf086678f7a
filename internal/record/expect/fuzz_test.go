package expect

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

// FuzzExpectations checks that an accepted file, written anew, is met by the run that
// it describes, and not by one with an answer more.
func FuzzExpectations(f *testing.F) {
	for _, text := range []string{
		"", "version = 2", "tolerance = nan", "answers = [{found = true, x = nan}]", "answers = [{found = true, y = -inf}]",
		"tolerance = 0\nanswers = [{frame = 0, found = false}, {file = 'a.png', frame = 1, found = true, label = '4', x = 64.1, y = 63.6}]",
		"[[answers]]\nfound = true\nlabel = '3'\n[[answers]]\nfound = true\nlabel = '3'\nx = 90",
		"answers = [{found = true}, {found = true, x = 90, y = 5}, {found = true, x = 94, y = 5}, {found = true, x = 86, y = 5}]",
	} {
		f.Add([]byte(text))
	}
	path := filepath.Join(f.TempDir(), "expect.toml")
	f.Fuzz(func(t *testing.T, text []byte) {
		if err := os.WriteFile(path, text, 0o644); err != nil {
			t.Fatal(err)
		}
		file, err := Read(path)
		if err != nil {
			return
		}
		var run []Answer
		for _, a := range file.Answers {
			for _, place := range []**float64{&a.X, &a.Y} {
				if *place == nil {
					*place = new(0.0)
				}
			}
			run = append([]Answer{a}, run...) // the order must not matter
		}
		if err = errors.Join(os.Remove(path), file.Write(path)); err == nil {
			file, err = Read(path)
		}
		if differences := file.Compare(run); err != nil || differences != nil {
			t.Fatalf("%q, %v", differences, err)
		}
		if differences := file.Compare(append(run, Answer{})); len(differences) != 1 {
			t.Fatalf("one answer more gives %q", differences)
		}
	})
}
