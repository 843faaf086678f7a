// Package figure draws the paper's figure 2, and a reliability diagram.
package figure

import (
	"cmp"
	"image/color"
	"io"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"

	"example.org/saccade/internal/files/output"
)

// File is the kind of a file with any of these figures.
var File = output.Sealed("a figure")

var (
	blue   = color.RGBA{31, 105, 180, 255}
	orange = color.RGBA{245, 160, 60, 255}
	red    = color.RGBA{215, 40, 40, 255}
	grey   = color.Gray{130}
)

// panel is a plot that remembers the first error in building it.
type panel struct {
	*plot.Plot
	err error
}

func newPanel(title, x, y string) *panel {
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text, p.Title.Padding = title, x, y, 4
	for _, style := range []*draw.TextStyle{
		&p.Title.TextStyle, &p.X.Label.TextStyle, &p.Y.Label.TextStyle, &p.X.Tick.Label, &p.Y.Tick.Label, &p.Legend.TextStyle,
	} {
		style.Font.Variant = "Sans"
	}
	p.Legend.TextStyle.Font.Size = 10
	return &panel{Plot: p}
}

func (p *panel) ok(err error) bool {
	p.err = cmp.Or(p.err, err)
	return err == nil
}

// line draws a line and, unless name is empty, puts it in the legend.
func (p *panel) line(name string, points plotter.XYs, c color.Color, dashes ...vg.Length) {
	if l, err := plotter.NewLine(points); p.ok(err) && len(points) > 0 {
		l.Color, l.Width, l.Dashes = c, 1.5, dashes
		if p.Add(l); name != "" {
			p.Legend.Add(name, l)
		}
	}
}

func (p *panel) dots(name string, points plotter.XYs, c color.Color, radius vg.Length) {
	if s, err := plotter.NewScatter(points); p.ok(err) && len(points) > 0 {
		s.GlyphStyle = draw.GlyphStyle{Color: c, Radius: radius, Shape: draw.CircleGlyph{}}
		if p.Add(s); name != "" {
			p.Legend.Add(name, s)
		}
	}
}

// render writes rows of panels, each of the given size in points, as a PNG.
func render(w io.Writer, width, height vg.Length, rows ...[]*panel) error {
	const gap = 10
	canvas := vgimg.NewWith(vgimg.UseDPI(110),
		vgimg.UseWH((width+gap)*vg.Length(len(rows[0]))+gap, (height+gap)*vg.Length(len(rows))+gap))
	tiles := draw.Tiles{Rows: len(rows), Cols: len(rows[0]), PadX: gap, PadY: gap, PadTop: gap, PadBottom: gap, PadLeft: gap, PadRight: gap}
	for y, row := range rows {
		for x, p := range row {
			if p.err != nil {
				return p.err
			}
			p.Draw(tiles.At(draw.New(canvas), x, y))
		}
	}
	_, err := vgimg.PngCanvas{Canvas: canvas}.WriteTo(w)
	return err
}
