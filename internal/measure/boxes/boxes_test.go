package boxes

import (
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func TestFindsAreJudged(t *testing.T) {
	truth := []Box{{"cat", 0, 0, 40, 60}, {"cat", 100, 0, 40, 60}, {Unsure, 200, 0, 40, 60}}
	at := func(label string, x, height float64) Find { return Find{Around(label, x, 30, 10, height), 1} }
	for name, c := range map[string]struct {
		finds        []Find
		right, wrong int
	}{
		"both":          {[]Find{at("cat", 1, 41), at("cat", 139, 89)}, 2, 0},
		"twice":         {[]Find{at("cat", 20, 60), at("cat", 25, 60)}, 1, 1},
		"beside":        {[]Find{at("cat", 41, 60)}, 0, 1},
		"wrong heights": {[]Find{at("cat", 20, 39), at("cat", 120, 91)}, 0, 2},
		"wrong label":   {[]Find{at("dog", 20, 60)}, 0, 1},
		"unsure":        {[]Find{at("dog", 220, 20)}, 0, 0},
		"unsure twice":  {[]Find{at("cat", 220, 60), at("cat", 220, 60)}, 0, 1},
	} {
		if right, wrong := count(judge(truth, c.finds), 0); right != c.right || wrong != c.wrong {
			t.Errorf("%s: %d right and %d false, want %d and %d", name, right, wrong, c.right, c.wrong)
		}
	}
}

func TestHindsightStopsBeforeTheThirdFalseFind(t *testing.T) {
	right := func(score float64) verdict { return verdict{Find{Score: score}, true} }
	wrong := func(score float64) verdict { return verdict{Find{Score: score}, false} }
	if got := hindsight([]verdict{right(9), wrong(8), wrong(7), right(6), right(5), wrong(5), right(4)}); got != 6 {
		t.Errorf("%g, want 6", got)
	}
	if got := hindsight([]verdict{wrong(9), wrong(8), wrong(7), right(6)}); !math.IsInf(got, 1) {
		t.Errorf("%g, want none", got)
	}
}

func read(t *testing.T, text string) (*Sheet, error) {
	path := filepath.Join(t.TempDir(), "a.csv")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return Read(path, []string{"cat"})
}

func TestSheetsAreReadAsPeopleSaveThem(t *testing.T) {
	for _, text := range []string{
		"frame,label,x,y,width,height\n7,cat,1.5,2,3,4\n9\n",
		"\ufeffFrame;Label;X;Y;Width;Height\r\n7;cat;1,5;2;3;4\r\n;;;;;\r\n9;;;;;\r\n",
		"My boxes\n\n label , x, y, width, height, frame, note\ncat , 1.5, 2, 3, 4, 7.0, \"a, b\"\n,,,,,9,\n",
		"frame\tlabel\tx\ty\twidth\theight\r7\tcat\t1.5\t2\t3\t4\r9\t\t\t\t\t\n",
	} {
		s, err := read(t, text)
		if err != nil || len(s.Pictures) != 2 || s.Pictures[0].Frame != 7 || s.Pictures[1].Boxes != nil || !reflect.DeepEqual(s.Pictures[0].Boxes, []Box{{"cat", 1.5, 2, 3, 4}}) {
			t.Errorf("%q: %+v, %v", text, s, err)
		}
	}
}

func TestFaultsInASheetAreNamed(t *testing.T) {
	const header = "frame,label,x,y,width,height\n"
	for text, want := range map[string]string{
		"0,cat,1,2,3,4":                      "no header",
		"frame,label,x,y,w,h":                `column "width"`,
		header:                               "no rows",
		header + "\n0,dog,1,2,3,4":           `a.csv:3: the pack has no label "dog"`,
		header + "0,,1,2,3,4":                "has no label",
		header + "-1,cat,1,2,3,4":            "whole number",
		header + "0,cat,NaN,2,3,4":           `x is "NaN"`,
		header + `0,cat,"1,200",2,3,4`:       "thousands or decimals",
		header + "0,cat,1,5,2,3,4":           "more cells",
		header + "0,cat,0.1,0.2,0.3,0.4":     "in pixels",
		header + "0,cat,1,2,3,4\n0,\"cat,1,": "line 3",
	} {
		if _, err := read(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want %q", text, err, want)
		}
	}
}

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
