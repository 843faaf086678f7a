package mnist

import (
	"strings"
	"testing"
	"testing/fstest"
)

func TestEmbeddedDigits(t *testing.T) {
	digits, err := Test()
	if err != nil || len(digits) != 10000 || digits[0].Label != 7 || digits[9999].Label != 6 {
		t.Fatalf("%d digits, %v", len(digits), err)
	}
}

func TestDamagedFilesAreNamed(t *testing.T) {
	const images, labels = "t10k-images-idx3-ubyte.gz", "t10k-labels-idx1-ubyte.gz"
	pixels, _ := embedded.ReadFile(images)
	marks, _ := embedded.ReadFile(labels)
	for name, data := range map[string][]byte{"empty": nil, "cut off": pixels[:9000], "swapped": marks} {
		if _, err := Read(fstest.MapFS{images: {Data: data}, labels: {Data: marks}}, "t10k"); err == nil || !strings.Contains(err.Error(), images) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
