package teach

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"image"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.org/saccade/camera/capture"
	"example.org/saccade/internal/events"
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

// shelf is one subfolder.
type shelf struct {
	label, dir string
	paths      []string
}

// folder is a teaching folder, listed and then read.
type folder struct {
	labels     []shelf
	background shelf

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
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fmt.Errorf("cannot read the folder of pictures: %w", err)
	}
	pack, _ := os.Stat(out) // it may lie among the labels
	f, loose, total := &folder{}, 0, 0
	for _, entry := range entries {
		s := shelf{label: labelled.Of(entry.Name()), dir: filepath.Join(dir, entry.Name())}
		if info, err := os.Stat(s.dir); labelled.Litter(s.label) || labelled.IsPack(s.dir) || os.SameFile(info, pack) {
			continue
		} else if err == nil && !info.IsDir() {
			loose += count(capture.IsPicture(s.dir))
			continue
		}
		if err := errors.Join(printable(s.label), s.list(note)); err != nil {
			return nil, err
		}
		switch {
		case s.label == labelled.Background:
			f.background.paths = append(f.background.paths, s.paths...)
			if len(s.paths) == 0 {
				note(s.dir + " holds no pictures, so only the built-in backgrounds are used")
			}
		case len(s.paths) == 0:
			return nil, fmt.Errorf("%s holds no pictures (%s): add some, or remove the folder", s.dir, capture.PictureFormats)
		default:
			f.labels, total = append(f.labels, s), total+len(s.paths)
		}
	}
	switch {
	case len(f.labels) == 0:
		return nil, fmt.Errorf("%s has no subfolder for a label: put each label's pictures in one, such as %s", dir, filepath.Join(dir, "ball", "1.jpg"))
	case len(f.labels) > maxLabels || total > maxPictures || len(f.background.paths) > maxPlaces:
		return nil, fmt.Errorf("%s has %s, %s and %d of the background: the most are %d, %d and %d", dir,
			events.Count(len(f.labels), "label"), events.Count(total, "picture"), len(f.background.paths), maxLabels, maxPictures, maxPlaces)
	case loose > 0:
		note(fmt.Sprintf("%s: passed over %s in no label's subfolder", dir, events.Count(loose, "picture")))
	}
	return f, nil
}

func (s *shelf) list(note func(string)) error {
	entries, err := os.ReadDir(s.dir)
	if err != nil {
		return err
	}
	var others []string
	for _, entry := range entries {
		switch {
		case labelled.Litter(entry.Name()):
		case capture.IsPicture(entry.Name()) && !entry.IsDir():
			s.paths = append(s.paths, filepath.Join(s.dir, entry.Name()))
		default:
			others = append(others, entry.Name())
		}
	}
	if len(others) > 0 {
		note(fmt.Sprintf("%s: passed over %s, such as %s; only %s files directly in it are read", s.dir, events.Count(len(others), "item"), others[0], capture.PictureFormats))
	}
	return nil
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

// read reads all pictures, and tells skip of each that it cannot use.
func (f *folder) read(ctx context.Context, m *meter, skip func(error)) (err error) {
	total := 0
	for _, s := range f.labels {
		total += len(s.paths)
	}
	// The more there are, the smaller they are kept.
	side := func(pictures, megabytes, most int) int {
		return min(int(math.Sqrt(float64(megabytes<<20)/float64(5*max(pictures, 1)))), most)
	}
	bar := m.stage(reading, total+len(f.background.paths))
	for label, s := range f.labels {
		crops, err := readShelf(ctx, s, bar, skip, func(picture *image.NRGBA) (*scene.Crop, error) {
			const least = 4
			if size := picture.Rect.Size(); min(size.X, size.Y) < least {
				return nil, fmt.Errorf("it is %dx%d, and a target needs at least %d px each way", size.X, size.Y, least)
			}
			if c := scene.NewCrop(picture, label, max(side(total, 200, 64), 28)); c != nil {
				return c, nil
			}
			return nil, errors.New("all of it is transparent")
		})
		if err != nil {
			return err
		}
		if f.crops = append(f.crops, crops); len(crops) == 0 {
			return fmt.Errorf("none of the pictures in %s can be used", s.dir)
		}
	}
	f.places, err = readShelf(ctx, f.background, bar, skip, func(picture *image.NRGBA) (*image.RGBA, error) {
		return scene.Shrunk(picture, side(len(f.background.paths), 150, 1024)), nil
	})
	return err
}

func readShelf[T any](ctx context.Context, s shelf, bar *stageMeter, skip func(error), keep func(*image.NRGBA) (*T, error)) ([]*T, error) {
	kept, faults := make([]*T, len(s.paths)), make([]error, len(s.paths))
	err := parallel.Each(ctx, len(s.paths), func(_, i int) error {
		picture, err := capture.ReadCutout(s.paths[i])
		if faults[i] = err; err == nil {
			if kept[i], err = keep(picture); err != nil {
				faults[i] = fmt.Errorf("%s: %w", s.paths[i], err)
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
		labels = append(labels, s.label)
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
				f.labels[i].label, f.labels[most[0].Label].label, len(crops), len(most)))
		}
	}
	return notes
}
