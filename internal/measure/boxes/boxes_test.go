package boxes

import (
	"image"
	"image/draw"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/internal/native/opencv"
	"example.org/saccade/internal/process/must"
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
	must.Get(0, os.WriteFile(path, []byte(text), 0o666))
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
		must.Get(0, os.WriteFile(path, text, 0o644))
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

func texture(seed uint64, width, height int) *image.Gray {
	rng, coarse := rand.New(rand.NewPCG(seed, 0)), image.NewGray(image.Rect(0, 0, width/5+1, height/5+1))
	for i := range coarse.Pix {
		coarse.Pix[i] = uint8(rng.IntN(256))
	}
	return opencv.Resize(coarse, image.Pt(width, height))
}

// search returns each method's finds at its usual threshold.
func search(crop, picture *image.Gray) map[string][]Find {
	methods := must.Get(Baselines(new(camera.FromGray(crop)), "it", controller.Sizes{Min: 40}))
	found := map[string][]Find{}
	for _, m := range methods {
		finds := must.Get(m.Prepare(new(camera.FromGray(picture)))())
		found[m.Name] = slices.DeleteFunc(finds, func(f Find) bool { return f.Score < m.Threshold })
	}
	return found
}

func TestBothFindCopiesOfTwoSizes(t *testing.T) {
	crop, picture := texture(1, 60, 90), texture(2, 280, 200)
	copies := []image.Rectangle{image.Rect(20, 70, 80, 160), image.Rect(150, 30, 234, 156)}
	for _, at := range copies {
		draw.Draw(picture, at, opencv.Resize(crop, at.Size()), image.Point{}, draw.Src)
	}
	for name, finds := range search(crop, picture) {
		for _, at := range copies {
			near := func(f Find) bool {
				return max(math.Abs(f.X-float64(at.Min.X)), math.Abs(f.Y-float64(at.Min.Y)), math.Abs(f.Height-float64(at.Dy()))) < 5
			}
			if len(finds) != len(copies) || !slices.ContainsFunc(finds, near) {
				t.Errorf("%s: %+v, want two, and one at %v", name, finds, at)
			}
		}
	}
}

// OpenCV would end the process.
func TestOddPicturesGiveNoFinds(t *testing.T) {
	for _, crop := range []*image.Gray{texture(1, 60, 90), texture(1, 1, 300), texture(1, 9, 9)} {
		for _, picture := range []*image.Gray{texture(2, 1, 1), texture(2, 300, 2), texture(2, 9, 9), image.NewGray(image.Rect(0, 0, 64, 64))} {
			for name, finds := range search(crop, picture) {
				if len(finds) > 0 {
					t.Errorf("%s: %v in %v: %+v", name, crop.Rect, picture.Rect, finds)
				}
			}
		}
	}
	if _, err := Baselines(new(camera.FromGray(image.NewGray(image.Rect(0, 0, 30, 30)))), "it", controller.Sizes{Min: 16}); err == nil {
		t.Error("a blank crop is accepted")
	}
}
