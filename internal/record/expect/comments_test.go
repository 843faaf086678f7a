package expect

import (
	"os"
	"path/filepath"
	"testing"
)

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
	path := filepath.Join(t.TempDir(), "expect.toml")
	if err := os.WriteFile(path, []byte(before), 0o666); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		f, err := Read(path)
		if f.Answers = []Answer{{File: "a#1.png", Frame: 1}, {File: "b.png", Frame: 1}, {File: "b.png", Frame: 10}}; err == nil {
			err = f.Write(path)
		}
		if got, _ := os.ReadFile(path); err != nil || string(got) != want {
			t.Fatalf("%v:\n%s", err, got)
		}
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
		path := filepath.Join(t.TempDir(), "expect.toml")
		if err := os.WriteFile(path, []byte(before), 0o666); err != nil {
			t.Fatal(err)
		}
		f, err := Read(path)
		if f.Answers = []Answer{{File: "a b.png"}, {File: "a b.png"}, {File: "ab.png"}}; err == nil {
			err = f.Write(path)
		}
		if got, _ := os.ReadFile(path); err != nil || string(got) != want {
			t.Errorf("%v:\n%s\nbecame\n%s", err, before, got)
		}
	}
}
