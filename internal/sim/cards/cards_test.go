package cards

import (
	"bytes"
	"compress/zlib"
	"image"
	"image/png"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.org/saccade/internal/process/must"
	"example.org/saccade/internal/sim/display"
	"example.org/saccade/internal/sim/mnist"
)

const seed = 7

var usual = display.Condition{Contrast: 0.7, Eccentricity: 12}

func get(site http.Handler, target string) *httptest.ResponseRecorder {
	answer := httptest.NewRecorder()
	site.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, target, nil))
	return answer
}

func TestDisplaysAreThePapers(t *testing.T) {
	digits := must.Get(mnist.Test())
	site, generator := NewSite(digits, seed, usual), display.NewGenerator(digits, display.PaperClutter)
	for query, want := range map[string]display.Trial{
		"":                                     generator.Trial(seed, 0, usual),
		"index=3&contrast=0.3&eccentricity=50": generator.Trial(seed, 3, display.Condition{Contrast: 0.3, Eccentricity: 50}),
		"kind=display&eccentricity=varied":     generator.Trial(seed, 0, display.Condition{Contrast: 0.7, Eccentricity: display.Varied}),
	} {
		answer := get(site, "/picture.png?"+query)
		got := must.Get(png.Decode(answer.Body)).(*image.Gray)
		if !bytes.Equal(got.Pix, want.Picture.Pix) || answer.Header().Get("Digits") != strconv.Itoa(want.Targets[0].Label) {
			t.Errorf("%q gave another display, or a wrong label in %v", query, answer.Header())
		}
	}
}

func TestCardsShowEveryDigitDarkOnWhiteWithAMargin(t *testing.T) {
	site, seen := NewSite(must.Get(mnist.Test()), seed, usual), map[string]bool{}
	for i := range classes {
		answer := get(site, "/picture.png?kind=card&index="+strconv.Itoa(i))
		seen[answer.Header().Get("Digits")] = true
		picture := must.Get(png.Decode(answer.Body)).(*image.Gray)
		var inked image.Rectangle
		black, grey := 0, 0
		for at, v := range picture.Pix {
			if x, y := at%picture.Stride, at/picture.Stride; v < 255 {
				inked = inked.Union(image.Rect(x, y, x+1, y+1))
			}
			if v == 0 {
				black++
			} else if v < 255 {
				grey++
			}
		}
		side := picture.Rect.Dx()
		if !inked.In(picture.Rect.Inset(side/7)) || inked.Dy() < side/3 || grey == 0 || grey > black/2 {
			t.Errorf("card %d has ink in %v: %d black pixels and %d grey", i, inked, black, grey)
		}
	}
	if len(seen) != classes {
		t.Errorf("ten cards showed %v", seen)
	}
}

func TestBadRequestsAreRefused(t *testing.T) {
	site := NewSite(must.Get(mnist.Test()), seed, usual)
	for _, query := range []string{
		"index=-1", "index=1.5", "index=1e30", "index=", "contrast=NaN", "contrast=1.1", "contrast=-1",
		"eccentricity=51", "eccentricity=far", "kind=file", "size=9", "index=1&index=2", "%zz",
	} {
		if answer := get(site, "/picture.png?"+query); answer.Code != http.StatusBadRequest || strings.Count(answer.Body.String(), "\n") != 1 {
			t.Errorf("%q gave %d", query, answer.Code)
		}
	}
	if code := get(site, "/page.html").Code; code != http.StatusNotFound {
		t.Errorf("a file's name gave %d", code)
	}
}

func TestThePageIsSelfContained(t *testing.T) {
	page := get(NewSite(must.Get(mnist.Test()), seed, usual), "/").Body.String()
	if !strings.Contains(page, `value="0.7"`) || !strings.Contains(page, `value="12"`) || strings.Contains(page, "://") {
		t.Errorf("the page lacks its settings, or needs the network:\n%s", page)
	}
}

func TestPrintedCardsComeInTwoSizesWithinPrintersMargins(t *testing.T) {
	var file bytes.Buffer
	must.Get(0, WriteCards(&file, must.Get(mnist.Test()), seed))
	var drawing []byte
	for _, stream := range bytes.Split(file.Bytes(), []byte(">>\nstream\n"))[1:] {
		if text := must.Get(io.ReadAll(must.Get(zlib.NewReader(bytes.NewReader(stream))))); bytes.Contains(text, []byte(" Do Q")) {
			drawing = append(drawing, text...)
		}
	}
	millimetres := func(points string) float64 { return math.Round(must.Get(strconv.ParseFloat(points, 64)) * 25.4 / 72) }
	bySide := map[float64][]string{}
	for _, placed := range regexp.MustCompile(`q (\S+) .* cm (\S+) Do Q`).FindAllStringSubmatch(string(drawing), -1) {
		bySide[millimetres(placed[1])] = append(bySide[millimetres(placed[1])], placed[2])
	}
	for _, side := range []float64{60, 120} {
		if different := slices.Compact(slices.Sorted(slices.Values(bySide[side]))); len(different) != classes {
			t.Errorf("%d different cards of %g mm", len(different), side)
		}
	}
	// The marks lie outside the cards, so they reach nearest to the paper's edge.
	const unprintable = 7
	ends := regexp.MustCompile(`(\S+) (\S+) [ml] `).FindAllStringSubmatch(string(drawing), -1)
	if len(ends) == 0 {
		t.Error("there are no cut marks")
	}
	for _, end := range ends {
		if x, y := millimetres(end[1]), millimetres(end[2]); min(x, y, 210-x, 279-y) < unprintable {
			t.Errorf("a mark reaches (%g, %g) mm", x, y)
		}
	}
}

// FuzzQuery checks that a query can ask only for a display that can be made.
func FuzzQuery(f *testing.F) {
	for _, query := range []string{"", "index=3&contrast=0.5&kind=card", "eccentricity=varied", "eccentricity=NaN", "index=1e99", "contrast=1&contrast=2", "%"} {
		f.Add(query)
	}
	f.Fuzz(func(t *testing.T, query string) {
		r, err := parseQuery(query, display.Condition{})
		c := r.condition
		possible := r.index >= 0 && c.Contrast >= 0 && c.Contrast <= 1 &&
			(c.Eccentricity == display.Varied || c.Eccentricity >= 0 && c.Eccentricity <= display.MaxEccentricity)
		if err == nil && !possible {
			t.Fatalf("accepted as %+v", r)
		}
	})
}
