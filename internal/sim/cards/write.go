package cards

import (
	"bytes"
	"context"
	"encoding/csv"
	"fmt"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"codeberg.org/go-pdf/fpdf"

	"example.org/saccade/internal/files/output"
	"example.org/saccade/internal/sim/display"
	"example.org/saccade/internal/sim/mnist"
)

// Lengths are in millimetres.
const (
	// The page is as wide as A4 and as tall as Letter, so it fits both at full size.
	pageWidth, pageHeight = 210, 279
	// Cut marks stand clear of the cards, so that none is left on one.
	markGap, markLength, markWidth = 2, 5, 0.2
)

// grid is a page of square cards, edge to edge.
type grid struct {
	side          float64
	columns, rows int
}

var grids = []grid{{side: 60, columns: 3, rows: 4}, {side: 120, columns: 1, rows: 2}}

// WriteCards writes a PDF with a card for each of 0 to 9, in two sizes. The pages
// bear no lettering, so that they can also be held up uncut.
func WriteCards(w io.Writer, digits []mnist.Digit, seed uint64) error {
	pdf := fpdf.NewCustom(&fpdf.InitType{UnitStr: "mm", Size: fpdf.SizeType{Wd: pageWidth, Ht: pageHeight}})
	pdf.SetTitle("Saccade cards", false)
	pdf.SetSubject("Digits from MNIST, by LeCun, Cortes and Burges", false)
	pdf.SetLineWidth(markWidth)
	deck, names := newDeck(digits), make([]string, classes)
	for i := range classes {
		digit := deck.deal(seed, i)
		var file bytes.Buffer
		if err := png.Encode(&file, card(digit)); err != nil {
			return err
		}
		names[digit.Label] = strconv.Itoa(digit.Label)
		pdf.RegisterImageOptionsReader(names[digit.Label], fpdf.ImageOptions{ImageType: "png"}, &file)
	}
	for _, g := range grids {
		for page := range slices.Chunk(names, g.columns*g.rows) {
			g.addPage(pdf, page)
		}
	}
	return pdf.Output(w)
}

func (g grid) addPage(pdf *fpdf.Fpdf, pictures []string) {
	pdf.AddPage()
	x := func(column int) float64 { return pageWidth/2.0 + g.side*float64(2*column-g.columns)/2 }
	y := func(row int) float64 { return pageHeight/2.0 + g.side*float64(2*row-g.rows)/2 }
	for i, name := range pictures {
		pdf.ImageOptions(name, x(i%g.columns), y(i/g.columns), g.side, g.side, false, fpdf.ImageOptions{}, 0, "")
	}
	for column := range g.columns + 1 {
		for _, from := range []float64{y(0) - markGap - markLength, y(g.rows) + markGap} {
			pdf.Line(x(column), from, x(column), from+markLength)
		}
	}
	for row := range g.rows + 1 {
		for _, from := range []float64{x(0) - markGap - markLength, x(g.columns) + markGap} {
			pdf.Line(from, y(row), from+markLength, y(row))
		}
	}
}

// WritePictures writes so many trials' displays, and labels.csv, to a new or empty folder.
func WritePictures(ctx context.Context, dir string, count int, trials func(int) display.Trial) error {
	if err := output.CheckEmpty(dir); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	labels := [][]string{{"file", "label", "x", "y"}}
	for i := 0; i < count && ctx.Err() == nil; i++ {
		trial, name := trials(i), fmt.Sprintf("%04d.png", i)
		if err := output.New.Write(filepath.Join(dir, name), func(w io.Writer) error { return png.Encode(w, trial.Picture) }); err != nil {
			return err
		}
		for _, t := range trial.Targets {
			labels = append(labels, []string{name, strconv.Itoa(t.Label), strconv.Itoa(t.Centre.X), strconv.Itoa(t.Centre.Y)})
		}
		if len(trial.Targets) == 0 {
			labels = append(labels, []string{name, "", "", ""})
		}
	}
	if err := output.New.Write(filepath.Join(dir, "labels.csv"), func(w io.Writer) error { return csv.NewWriter(w).WriteAll(labels) }); err != nil {
		return err
	}
	return ctx.Err()
}
