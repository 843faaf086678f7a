package teach

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.org/saccade/camera"
	"example.org/saccade/camera/capture"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/files/output"
	"example.org/saccade/internal/native/opencv"
	"example.org/saccade/internal/numeric"
	"example.org/saccade/internal/process/parallel"
	"example.org/saccade/internal/train/labelled"
	"example.org/saccade/internal/train/scene"
	"example.org/saccade/models"
)

// The limits of a teaching folder.
const (
	maxLabels   = 100
	maxPictures = 100_000
	maxPlaces   = 2000
)

// folder is a teaching folder, listed and then read.
type folder struct {
	labels     []labelled.Folder
	total      int      // of the labels' pictures
	background []string // paths

	crops  [][]*scene.Crop // by label
	places []*image.RGBA
}

func printable(label string) error {
	if strings.TrimSpace(label) == "" || !utf8.ValidString(label) || strings.ContainsFunc(label, unicode.IsControl) {
		return fmt.Errorf("the label %q must be printable text", label)
	}
	return nil
}

// list finds the labels, in the order of their names' bytes. It notes what it passes over.
func list(dir, out string, note func(string)) (*folder, error) {
	top, subfolders := labelled.Walk(dir)
	if top.Err != nil {
		return nil, fmt.Errorf("cannot read the folder of pictures: %w", top.Err)
	}
	pack, _ := os.Stat(out) // it may lie among the labels
	f := &folder{}
	for _, s := range subfolders {
		if info, _ := os.Stat(s.Dir); os.SameFile(info, pack) {
			continue
		}
		if len(s.Others) > 0 {
			note(fmt.Sprintf("%s: passed over %s, such as %s; only %s files directly in it are read", s.Dir, events.Count(len(s.Others), "item"), s.Others[0], capture.PictureFormats))
		}
		if err := errors.Join(printable(s.Label), s.Err); err != nil {
			return nil, err
		}
		slices.Sort(s.Pictures) // their order decides which are held back
		switch {
		case s.Label == labelled.Background:
			f.background = append(f.background, s.Pictures...)
			if len(s.Pictures) == 0 {
				note(s.Dir + " holds no pictures, so only the built-in backgrounds are used")
			}
		case len(s.Pictures) == 0:
			return nil, fmt.Errorf("%s holds no pictures (%s): add some, or remove the folder", s.Dir, capture.PictureFormats)
		default:
			f.labels, f.total = append(f.labels, s), f.total+len(s.Pictures)
		}
	}
	switch {
	case len(f.labels) == 0:
		return nil, fmt.Errorf("%s has no subfolder for a label: put each label's pictures in one, such as %s", dir, filepath.Join(dir, "ball", "1.jpg"))
	case len(f.labels) > maxLabels || f.total > maxPictures || len(f.background) > maxPlaces:
		return nil, fmt.Errorf("%s has %s, %s and %d of the background: the most are %d, %d and %d", dir,
			events.Count(len(f.labels), "label"), events.Count(f.total, "picture"), len(f.background), maxLabels, maxPictures, maxPlaces)
	case len(top.Pictures) > 0:
		note(fmt.Sprintf("%s: passed over %s in no label's subfolder", dir, events.Count(len(top.Pictures), "picture")))
	}
	return f, nil
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

// read reads all pictures, and tells skip of each that it cannot use.
func (f *folder) read(ctx context.Context, m *meter, skip func(error)) (err error) {
	// The more there are, the smaller they are kept.
	side := func(pictures, megabytes, most int) int {
		return min(int(math.Sqrt(float64(megabytes<<20)/float64(5*max(pictures, 1)))), most)
	}
	bar := m.stage(reading, f.total+len(f.background))
	for label, s := range f.labels {
		crops, err := readPictures(ctx, s.Pictures, bar, skip, func(picture *image.NRGBA) (*scene.Crop, error) {
			const least = 4
			if size := picture.Rect.Size(); min(size.X, size.Y) < least {
				return nil, fmt.Errorf("it is %dx%d, and a target needs at least %d px each way", size.X, size.Y, least)
			}
			if c := scene.NewCrop(picture, label, max(side(f.total, 200, 64), 28)); c != nil {
				return c, nil
			}
			return nil, errors.New("all of it is transparent")
		})
		if err != nil {
			return err
		}
		if f.crops = append(f.crops, crops); len(crops) == 0 {
			return fmt.Errorf("none of the pictures in %s can be used", s.Dir)
		}
	}
	f.places, err = readPictures(ctx, f.background, bar, skip, func(picture *image.NRGBA) (*image.RGBA, error) {
		return labelled.Fit(picture, side(len(f.background), 150, 1024), labelled.Average), nil
	})
	return err
}

func readPictures[T any](ctx context.Context, paths []string, bar *stageMeter, skip func(error), keep func(*image.NRGBA) (*T, error)) ([]*T, error) {
	kept, faults := make([]*T, len(paths)), make([]error, len(paths))
	err := parallel.Each(ctx, len(paths), func(_, i int) error {
		picture, err := capture.ReadCutout(paths[i])
		if faults[i] = err; err == nil {
			if kept[i], err = keep(picture); err != nil {
				faults[i] = fmt.Errorf("%s: %w", paths[i], err)
			}
		}
		return bar.Add(1)
	})
	for _, fault := range faults {
		if fault != nil {
			skip(fault)
		}
	}
	return slices.DeleteFunc(kept, func(item *T) bool { return item == nil }), err
}

// names returns the labels.
func (f *folder) names() (labels []string) {
	for _, s := range f.labels {
		labels = append(labels, s.Label)
	}
	return labels
}

// smallest returns the least size to look for: the usual one or, as small crops suggest
// small targets, down to the least that the retina can take.
func (f *folder) smallest(usual models.ScanOpts) float64 {
	var lengths []float64
	for _, c := range slices.Concat(f.crops...) {
		lengths = append(lengths, c.Length)
	}
	return min(max(math.Round(numeric.Median(lengths)/2), usual.Band), usual.Smallest)
}

// checksum covers all that was read, and some settings.
func (f *folder) checksum(settings ...any) string {
	sum := sha256.New()
	fmt.Fprint(sum, settings...)
	for _, crops := range f.crops {
		for _, c := range crops {
			fmt.Fprint(sum, c.Label, c.Length, c.Picture.Rect)
			sum.Write(c.Picture.Pix)
		}
	}
	for _, place := range f.places {
		sum.Write(place.Pix)
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// imbalance returns a message for each label with far fewer pictures than the largest.
func (f *folder) imbalance() (notes []string) {
	const farFewer = 5
	most := slices.MaxFunc(f.crops, func(a, b []*scene.Crop) int { return len(a) - len(b) })
	for i, crops := range f.crops {
		if len(crops)*farFewer <= len(most) {
			notes = append(notes, fmt.Sprintf("%s has far fewer pictures than %s, %d against %d. It is shown as often, but will be known from fewer sides: add some",
				f.labels[i].Label, f.labels[most[0].Label].Label, len(crops), len(most)))
		}
	}
	return notes
}

// Cut adds a frame to a teaching folder: what is in the box as a picture of a label,
// and the rest as background. It replaces no file.
func Cut(dir string, frame *camera.Frame, label string, box image.Rectangle) error {
	const least = 8
	if err := errors.Join(CheckLabel(label), frame.Check()); err != nil {
		return err
	}
	if size := frame.Size(); min(box.Dx(), box.Dy()) < least || !box.In(image.Rectangle{Max: size}) {
		return fmt.Errorf("the box %d,%d,%d,%d must be at least %d px each way, and within the picture of %dx%d",
			box.Min.X, box.Min.Y, box.Dx(), box.Dy(), least, size.X, size.Y)
	}
	picture := frame.RGBA()
	if err := add(filepath.Join(dir, label), picture.SubImage(box)); err != nil {
		return err
	}
	for _, hole := range append(twins(picture, box), box) {
		draw.Draw(picture, hole, image.Transparent, image.Point{}, draw.Src)
	}
	return add(filepath.Join(dir, labelled.Background), picture)
}

// CheckLabel refuses a label that cannot be a subfolder's name.
func CheckLabel(label string) error {
	const longest = 100
	if strings.ContainsAny(label, `/\`) || labelled.Litter(label) || strings.HasSuffix(label, ".checkpoints") || labelled.Of(label) == labelled.Background || len(label) > longest {
		return fmt.Errorf("the label %q cannot name a folder of pictures: use up to %d bytes with no slash and no leading dot", label, longest)
	}
	return printable(label)
}

func add(dir string, picture image.Image) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	path, err := output.New.Vacant(filepath.Join(dir, "frame.png"))
	if err != nil {
		return err
	}
	return output.New.Write(path, func(w io.Writer) error { return png.Encode(w, picture) })
}

// twins returns the places that look much like a box. They are likely more of the same
// thing, which must not be taught as background.
func twins(picture *image.RGBA, box image.Rectangle) (places []image.Rectangle) {
	const side, alike = 32, 0.75
	whole, part := opencv.BGR(picture), opencv.BGR(picture.SubImage(box).(*image.RGBA))
	scaled := func(p image.Point, by float64) image.Point {
		return image.Pt(int(math.Round(by*float64(p.X))), int(math.Round(by*float64(p.Y))))
	}
	template := scaled(box.Size(), min(side/float64(max(box.Dx(), box.Dy())), 1))
	for step := -4; step <= 4; step++ {
		size := scaled(box.Size(), math.Exp2(float64(step)/6))
		shrink := float64(max(template.X, template.Y)) / float64(max(size.X, size.Y))
		scores, grid := opencv.Correlate(whole, scaled(picture.Rect.Size(), shrink), part, template)
		for i, score := range scores {
			place := image.Rectangle{Max: size}.Add(scaled(image.Pt(i%grid.X, i/grid.X), 1/shrink))
			middle := place.Min.Add(size.Div(2))
			if score > alike && !slices.ContainsFunc(places, middle.In) {
				places = append(places, place)
			}
		}
	}
	return places
}
