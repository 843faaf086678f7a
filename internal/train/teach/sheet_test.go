//go:build !race

package teach

import (
	"bytes"
	"errors"
	"image/color"
	"image/draw"
	"image/png"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	rt "example.org/saccade/internal/record/recordtest"

	"example.org/saccade/internal/files/output"
	"example.org/saccade/models"
)

func TestASheetThatWasDrawnOnIsKept(t *testing.T) {
	t.Parallel()
	job := lesson(t, 0.01, 1)
	sheet := rt.Must(Run(t.Context(), job)).Sheet
	picture := rt.Must(png.Decode(bytes.NewReader(rt.Must(os.ReadFile(sheet))))).(draw.Image)
	encoded := func() []byte {
		var file bytes.Buffer
		check(t, png.Encode(&file, picture))
		return file.Bytes()
	}
	wantKept := func(edited []byte) {
		t.Helper()
		check(t, os.WriteFile(sheet, edited, 0o666))
		if err := CheckOut(job.Out); !errors.Is(err, output.ErrTaken) {
			t.Errorf("an edited sheet: %v", err)
		}
	}
	unsealed := encoded()
	picture.Set(0, 0, color.Black)
	wantKept(encoded())

	// A pack from before sheets were sealed. Editors add chunks, such as this one for sRGB.
	manifest := filepath.Join(job.Out, models.ManifestFile)
	check(t, os.WriteFile(manifest, regexp.MustCompile(`(?m)^ *sealed = true\n`).ReplaceAll(rt.Must(os.ReadFile(manifest)), nil), 0o666))
	wantKept(slices.Insert(encoded(), 33, []byte("\x00\x00\x00\x01sRGB\x00\xae\xce\x1c\xe9")...))
	check(t, os.WriteFile(sheet, unsealed, 0o666))
	check(t, CheckOut(job.Out))
}
