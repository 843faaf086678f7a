package boxes

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// FuzzSheet checks that a sheet is refused by name, or else has each picture once, with
// boxes that a faultless method would all find.
func FuzzSheet(f *testing.F) {
	for _, text := range []string{
		"frame,label,x,y,width,height\n3,cat,1,2,30,40\n3,?,90,2,30,40\n7,,,,,\n",
		"\ufeffa note\r\nLabel;File;X;Y;Width;Height\r\ncat;a\\b.png;1,5;-2;30;40\r\n",
		"file\tlabel\tx\ty\twidth\theight\n\"a\nb\"\tcat\tnan\t0\t1e99\t0\n", "label\n\"", "\xff\xfel\x00a\x00",
	} {
		f.Add([]byte(text))
	}
	path := filepath.Join(f.TempDir(), "boxes.csv")
	f.Fuzz(func(t *testing.T, text []byte) {
		if err := os.WriteFile(path, text, 0o644); err != nil {
			t.Fatal(err)
		}
		sheet, err := Read(path, []string{"cat"})
		if err != nil {
			if !strings.HasPrefix(err.Error(), path) {
				t.Fatalf("the file is not named in %q", err)
			}
			return
		}
		seen := map[string]bool{}
		for _, p := range sheet.Pictures {
			var finds []Find
			for _, b := range p.Boxes {
				if b.Label != Unsure {
					finds = append(finds, Find{Box: b})
				}
			}
			if right, wrong := count(judge(p.Boxes, finds), 0); right != len(finds) || wrong != 0 || seen[p.String()] || sheet.ByFrame != (p.File == "") {
				t.Fatalf("%+v: %d right and %d false", p, right, wrong)
			}
			seen[p.String()] = true
		}
	})
}
