// Package figure draws the paper's figure 2, and a reliability diagram.
package figure

import (
	"cmp"
	"fmt"
	"image/color"
	"io"
	"math"
	"math/rand/v2"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"

	"example.org/saccade/camera"
	"example.org/saccade/internal/files/output"
	"example.org/saccade/internal/measure/paper"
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

// Accuracy draws figure 2 D for each contrast: accuracy by eccentricity before and
// after a saccade, and their difference, the empirical information gain.
func Accuracy(r *paper.Report, w io.Writer) error {
	var panels []*panel
	for _, c := range r.Contrasts {
		p := newPanel(fmt.Sprintf("Contrast %g", c.Contrast), "Eccentricity (px)", "Accuracy")
		var names []string
		var gain, stopping, published plotter.XYs
		var before, after plotter.Values
		for i, cell := range c.Cells {
			names = append(names, fmt.Sprint(cell.Eccentricity))
			before, after = append(before, cell.Accuracy[paper.After(0)].Share()), append(after, cell.Accuracy[paper.After(1)].Share())
			stopping = append(stopping, plotter.XY{X: float64(i), Y: cell.Accuracy[paper.StoppingRule].Share()})
			if cell.Accuracy[paper.After(1)].Tries > 0 {
				gain = append(gain, plotter.XY{X: float64(i), Y: after[i] - before[i]})
			}
			if v := r.Published(c.Contrast, cell.Eccentricity, paper.After(1)); v != nil {
				published = append(published, plotter.XY{X: float64(i), Y: *v})
			}
		}
		p.bars("one saccade", after, blue)
		p.bars("no saccade", before, orange)
		p.line("gain of one saccade", gain, red)
		p.line("one saccade, published", published, color.Black, 4, 3)
		p.dots("stopping rule", stopping, color.Black, 2.5)
		p.NominalX(names...)
		// The legend sits above the data.
		p.Y.Min, p.Y.Max, p.Y.Tick.Marker, p.Legend.Top = min(p.Y.Min, 0), 1.36, ticks(0, 0.2, 0.4, 0.6, 0.8, 1), true
		panels = append(panels, p)
	}
	return render(w, 300, 300, panels)
}

func (p *panel) bars(name string, values plotter.Values, c color.Color) {
	if b, err := plotter.NewBarChart(values, 20); p.ok(err) {
		b.Color, b.LineStyle.Width = c, 0
		p.Add(b)
		p.Legend.Add(name, b)
	}
}

func ticks(values ...float64) (marks plot.ConstantTicks) {
	for _, v := range values {
		marks = append(marks, plot.Tick{Value: v, Label: fmt.Sprint(v)})
	}
	return marks
}

// Saccades draws figure 2 E for the first contrast: where first saccades land, in
// the picture and on the motor map, with the spread of their lengths in each.
func Saccades(r *paper.Report, w io.Writer) error {
	c := r.Contrasts[0]
	cartesian := newPanel(fmt.Sprintf("First saccades at contrast %g", c.Contrast), "Across the digit's direction (px)", "Along it (px)")
	polar := newPanel("The same in log-polar coordinates", "Azimuth from the digit's (degrees)", "Length (px, log scale)")
	along, length := newPanel("Spread along the direction", "Share of saccades", ""), newPanel("Spread of log length", "Share of saccades", "")
	logLength := func(o camera.Offset) float64 { return math.Log2(max(o.Length(), 1)) }
	jitter := rand.New(rand.NewPCG(1, 1)) // parts the many saccades to one pixel
	for i := 0; i < len(c.Cells); i += (len(c.Cells) + 4) / 5 {
		var flat, bent plotter.XYs
		for _, o := range c.Cells[i].Landings {
			o = camera.Offset{X: o.X + jitter.Float64() - 0.5, Y: o.Y + jitter.Float64() - 0.5}
			flat, bent = append(flat, plotter.XY{X: o.Y, Y: o.X}), append(bent, plotter.XY{X: math.Atan2(o.Y, o.X) * 180 / math.Pi, Y: logLength(o)})
		}
		colour := plotutil.DarkColors[i/((len(c.Cells)+4)/5)]
		cartesian.dots("", flat, colour, 0.8)
		polar.dots("", bent, colour, 0.8)
		along.line(fmt.Sprintf("digit at %g px", c.Cells[i].Eccentricity), marginal(flat, -60, 60), colour)
		length.line("", marginal(bent, 0, 6), colour)
	}
	cartesian.X.Min, cartesian.X.Max, cartesian.Y.Min, cartesian.Y.Max = -60, 60, -60, 60
	polar.X.Min, polar.X.Max, polar.Y.Min, polar.Y.Max, polar.X.Tick.Marker = -180, 180, 0, 6, ticks(-180, -90, 0, 90, 180)
	pixels, octaves := ticks(-60, -40, -20, 0, 20, 40, 60), ticks(1, 2, 4, 8, 16, 32, 64)
	for i := range octaves {
		octaves[i].Value = math.Log2(octaves[i].Value)
	}
	cartesian.X.Tick.Marker, cartesian.Y.Tick.Marker, along.Y.Tick.Marker = pixels, pixels, pixels
	polar.Y.Tick.Marker, length.Y.Tick.Marker = octaves, octaves
	return render(w, 290, 280, []*panel{cartesian, along}, []*panel{polar, length})
}

// marginal returns a histogram of the points' y, lying on its side.
func marginal(points plotter.XYs, low, high float64) plotter.XYs {
	bins := make(plotter.XYs, 41)
	step := (high - low) / float64(len(bins)-1)
	for i := range bins {
		bins[i].Y = low + float64(i)*step
	}
	for _, p := range points {
		bins[min(max(int(math.Round((p.Y-low)/step)), 0), len(bins)-1)].X += 1 / float64(len(points))
	}
	return bins
}

// Reliability draws how often the stopping rule's guesses are right against their
// confidence, with 95% intervals.
func Reliability(r *paper.Report, w io.Writer) error {
	reliability := &r.Overall.Reliability
	p := newPanel(fmt.Sprintf("Pack %s: calibration error %.4f", r.Job.Pack.Manifest().Name, reliability.CalibrationError()),
		"Confidence", "Share of guesses that are right")
	p.line("perfect calibration", plotter.XYs{{}, {X: 1, Y: 1}}, grey, 4, 3)
	var points plotter.XYs
	for _, bin := range reliability {
		if low, high := bin.Interval(); bin.Tries > 0 {
			points = append(points, plotter.XY{X: bin.Confidence, Y: bin.Share()})
			p.line("", plotter.XYs{{X: bin.Confidence, Y: low}, {X: bin.Confidence, Y: high}}, blue)
		}
	}
	p.dots("measured, with 95% interval", points, blue, 3)
	p.X.Tick.Marker, p.Y.Tick.Marker = ticks(0, 0.2, 0.4, 0.6, 0.8, 1), ticks(0, 0.2, 0.4, 0.6, 0.8, 1)
	return render(w, 330, 330, []*panel{p})
}
