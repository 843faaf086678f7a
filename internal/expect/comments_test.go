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
