package teach

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"os"
	"slices"

	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"example.org/saccade/camera"
	"example.org/saccade/internal/files/output"
	"example.org/saccade/internal/train"
)

// SheetFile is the contact sheet in a taught pack's folder.
const SheetFile = "sheet.png"

// sheetIn returns the kind of a pack's sheet. Only an older pack's may have no seal.
func sheetIn(dir string) map[string]output.Kind {
	sealed := output.Sealed("a contact sheet")
	kind := sealed
	kind.Owns = func(path string) bool { return sealed.Owns(path) || train.Unsealed(dir) && looksUntouched(path) }
	return map[string]output.Kind{SheetFile: kind}
}

// looksUntouched reports whether a file has a sheet's width, and begins as Go's encoder
// left it: with 32 kB of pixels, or all of them. Editors put other chunks first, or use other sizes.
func looksUntouched(path string) bool {
	const header, frame = 33, 57 // the bytes before the first chunk of pixels, and all that surround a lone one
	file, err := os.ReadFile(path)
	if err != nil || len(file) < frame {
		return false
	}
	picture, err := png.DecodeConfig(bytes.NewReader(file))
	first := append(binary.BigEndian.AppendUint32(nil, uint32(min(len(file)-frame, 1<<15))), "IDAT"...)
	return err == nil && picture.Width == corner(0, given+shown).X && bytes.HasPrefix(file[header:], first)
}

// The sheet's layout, in pixels and in tiles.
const (
	tile, gap, line = 72, 6, 18
	given, shown    = 4, 10
)

var (
	good, bad, dim = color.RGBA{20, 120, 50, 255}, color.RGBA{200, 30, 30, 255}, color.RGBA{90, 90, 90, 255}
	paper          = image.NewUniform(color.Gray{244})
)

// thumbnail shows a target of some length with a little of its surroundings.
func thumbnail(f *camera.Frame, at camera.Gaze, length float64) *image.RGBA {
	window, picture := camera.NewWindow(tile, true), image.NewRGBA(image.Rect(0, 0, tile, tile))
	window.Read(f, camera.Gaze{X: at.X, Y: at.Y, Scale: at.Scale * 1.4 * length / tile})
	draw.Draw(picture, picture.Rect, window.Image(), image.Point{}, draw.Src)
	return picture
}

type sheet struct {
	*image.RGBA
	face font.Face
}

// drawSheet returns a PNG with a row for each label: some of its pictures, and its
// trials with the failures first. The last row has the likeliest false finds.
func drawSheet(r *Report, lesson *train.Lesson, trials []trial) ([]byte, error) {
	parsed, err := opentype.Parse(goregular.TTF)
	if err != nil {
		return nil, err
	}
	s := sheet{RGBA: image.NewRGBA(image.Rectangle{Max: corner(len(r.Labels)+1, given+shown).Sub(image.Pt(0, line))})}
	if s.face, err = opentype.NewFace(parsed, &opentype.FaceOptions{Size: 13, DPI: 72}); err != nil {
		return nil, err
	}
	draw.Draw(s, s.Rect, image.White, image.Point{}, draw.Src)
	for row, score := range r.Labels {
		s.head(row, 0, given, score.Label)
		s.head(row, given, shown, fmt.Sprintf("%d of %d right in new scenes; failures first", score.Right, score.Trials))
		crops := lesson.Learn.Crops[row]
		for i := range min(given, len(crops)) {
			s.put(row, i, crops[i*len(crops)/min(given, len(crops))].Picture, "", dim)
		}
		own := slices.DeleteFunc(slices.Clone(trials), func(t trial) bool { return t.crop == nil || t.crop.Label != row })
		slices.SortStableFunc(own, func(a, b trial) int { return count(a.found == score.Label) - count(b.found == score.Label) })
		// Failures take at most half of the row, unless there is nothing else.
		own = own[max(min(score.Trials-score.Right-shown/2, len(own)-shown), 0):]
		for i, t := range own[:min(shown, len(own))] {
			ink := bad
			if t.found == score.Label {
				ink = good
			}
			s.put(row, given+i, t.view, cmp.Or(t.found, "missed"), ink)
		}
	}
	empty, row := slices.DeleteFunc(slices.Clone(trials), func(t trial) bool { return t.crop != nil }), len(r.Labels)
	slices.SortStableFunc(empty, func(a, b trial) int { return cmp.Compare(b.presence, a.presence) })
	s.head(row, given, shown, fmt.Sprintf("What looks most like a target in %d scenes with none", len(empty)))
	for i, t := range empty[:min(shown, len(empty))] {
		if t.found == "" {
			s.put(row, given+i, t.view, "rejected", dim)
		} else {
			s.put(row, given+i, t.view, t.found, bad)
		}
	}
	var file bytes.Buffer
	err = png.Encode(&file, s)
	return file.Bytes(), err
}

// corner returns the top left of a tile.
func corner(row, column int) image.Point {
	return image.Pt(2*gap+column*(tile+gap)+3*gap*count(column >= given), gap+line+gap+row*(tile+2*line+3*gap))
}

func (s sheet) head(row, column, columns int, text string) {
	s.write(corner(row, column).Sub(image.Pt(0, line+gap/2)), columns*(tile+gap), text, color.Black)
}

func (s sheet) put(row, column int, picture *image.RGBA, caption string, ink color.Color) {
	at, size := corner(row, column), picture.Rect.Size()
	size = size.Mul(tile).Div(max(size.X, size.Y))
	draw.Draw(s, image.Rect(0, 0, tile, tile).Add(at), paper, image.Point{}, draw.Src)
	draw.BiLinear.Scale(s, image.Rectangle{Max: size}.Add(at).Add(image.Pt(tile, tile).Sub(size).Div(2)), picture, picture.Rect, draw.Over, nil)
	s.write(at.Add(image.Pt(0, tile)), tile, caption, ink)
}

// write cuts a text off at some width.
func (s sheet) write(at image.Point, width int, text string, ink color.Color) {
	box := s.SubImage(image.Rect(0, 0, width, line).Add(at)).(*image.RGBA)
	(&font.Drawer{Dst: box, Src: image.NewUniform(ink), Face: s.face, Dot: fixed.P(at.X, at.Y+line-4)}).DrawString(text)
}
