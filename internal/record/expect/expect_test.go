package expect

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"example.org/saccade/internal/process/must"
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
	must.Do(t, want.Write(path))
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
		must.Do(t, os.WriteFile(path, text, 0o644))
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

func TestAnUpdateKeepsEveryComment(t *testing.T) {
	const before = `# Monday's run
version = 1
tolerance = 6 # it's shaky
answers = [ # in order
  {file = 'a#1.png', frame = 1, found = true, label = "#"}, # anywhere
  # the hard one
  { file = 'b.png', frame = 10, found = false },
  {file = 'c.png', frame = 0, found = false}, # gone
]
# the end
`
	const want = `# Monday's run
version = 1
tolerance = 6.0 # it's shaky
answers = [ # in order
  {file = 'a#1.png', frame = 1, found = false}, # anywhere
  {file = 'b.png', frame = 1, found = false},
  # the hard one
  {file = 'b.png', frame = 10, found = false}
]
# gone
# the end
`
	for _, text := range []string{before, want} {
		checkUpdate(t, text, want, []Answer{{File: "a#1.png", Frame: 1}, {File: "b.png", Frame: 1}, {File: "b.png", Frame: 10}})
	}
}

func checkUpdate(t *testing.T, before, want string, answers []Answer) {
	path := filepath.Join(t.TempDir(), "expect.toml")
	must.Do(t, os.WriteFile(path, []byte(before), 0o666))
	f := must.Get(Read(path))
	f.Answers = answers
	must.Do(t, f.Write(path))
	if got := must.Get(os.ReadFile(path)); string(got) != want {
		t.Errorf("%s\nbecame\n%s", before, got)
	}
}

func TestACommentStaysWithItsAnswerHoweverThatIsTyped(t *testing.T) {
	const want = `version = 1
tolerance = 4.0
answers = [
  {file = 'a b.png', frame = 0, found = false},
  # above
  {file = 'a b.png', frame = 0, found = false}, # beside
  {file = 'ab.png', frame = 0, found = false}
]
`
	for _, before := range []string{
		"answers = [\n{file = \"a b.png\", frame = 0},\n# above\n{file = \"a b.png\", frame = 0}, # beside\n]",
		"answers = [{file = '{'}, {file = 'a b.png'},\n# above\n{found = true, 'file' = \"a\\u0020b.png\"}] # beside",
		"[[answers]]\nfile = 'a b.png'\n\n# above\n[[answers]]\nframe = 0\nfile = 'a b.png' # beside\n",
	} {
		checkUpdate(t, before, want, []Answer{{File: "a b.png"}, {File: "a b.png"}, {File: "ab.png"}})
	}
}
