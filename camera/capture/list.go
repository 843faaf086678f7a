package capture

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

var (
	pictureExtensions = []string{
		".png", ".apng", ".jpg", ".jpeg", ".jpe", ".jfif", ".heic", ".heif", ".hif", ".avif", ".webp", ".gif", ".bmp", ".tif", ".tiff",
	}
	videoExtensions = []string{
		".mp4", ".m4v", ".mov", ".3gp", ".3g2", ".avi", ".mkv", ".webm", ".mpg", ".mpeg", ".m2v", ".vob", ".ts", ".mts", ".m2ts",
		".wmv", ".asf", ".flv", ".ogv", ".mxf", ".dav", ".ivf", ".mjpg", ".mjpeg", ".h264", ".264", ".h265", ".265", ".hevc", ".y4m",
	}
	// Pictures that are not read: cameras' raw files, and others.
	unreadExtensions = []string{
		".dng", ".cr2", ".cr3", ".crw", ".nef", ".nrw", ".arw", ".raf", ".orf", ".rw2", ".pef", ".srw", ".x3f",
		".jxl", ".jp2", ".j2k", ".jxr", ".mpo", ".heics", ".avifs", ".psd", ".xcf", ".exr", ".hdr", ".tga", ".pcx", ".qoi",
		".pbm", ".pgm", ".ppm", ".pnm", ".pam",
	}
)

// IsVideo reports whether path has the extension of a video, in either case.
func IsVideo(path string) bool { return hasExtension(path, videoExtensions) }

// IsPicture is IsVideo for the pictures that ReadPicture reads.
func IsPicture(path string) bool { return hasExtension(path, pictureExtensions) }

func hasExtension(path string, extensions []string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(path)))
}

// List returns the paths of the pictures and videos directly in dir, with frame2
// before frame10. It passes over other files, hidden files and folders. To find
// nothing is not an error.
func List(dir string) ([]string, error) {
	return list(dir, func(path string) bool { return IsPicture(path) || IsVideo(path) })
}

// LeftOut returns an error for each picture that List passes over because of its format.
func LeftOut(dir string) (faults []error) {
	paths, _ := list(dir, func(path string) bool { return hasExtension(path, unreadExtensions) }) // List has the same error
	for _, path := range paths {
		faults = append(faults, named(path, errFormat))
	}
	return faults
}

func list(dir string, wanted func(path string) bool) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, named(dir, explain(err))
	}
	var paths []string
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if !strings.HasPrefix(entry.Name(), ".") && wanted(path) && isFile(path, entry) {
			paths = append(paths, path)
		}
	}
	slices.SortStableFunc(paths, compareNaturally)
	return paths, nil
}

// isFile counts a broken link as a file, so that it is reported, not missed.
func isFile(path string, entry fs.DirEntry) bool {
	if entry.Type()&fs.ModeSymlink == 0 {
		return entry.Type().IsRegular()
	}
	target, err := os.Stat(path)
	return err != nil || target.Mode().IsRegular()
}

// compareNaturally orders runs of digits by value and the rest regardless of case.
func compareNaturally(a, b string) int {
	a, b = strings.ToLower(a), strings.ToLower(b)
	for a != "" && b != "" {
		i, j := leadingDigits(a), leadingDigits(b)
		if i == 0 || j == 0 {
			i, j = 1, 1
			if a[0] != b[0] {
				return cmp.Compare(a[0], b[0])
			}
		}
		m, n := strings.TrimLeft(a[:i], "0"), strings.TrimLeft(b[:j], "0")
		if order := cmp.Or(cmp.Compare(len(m), len(n)), cmp.Compare(m, n)); order != 0 {
			return order
		}
		a, b = a[i:], b[j:]
	}
	return cmp.Compare(len(a), len(b))
}

func leadingDigits(s string) int { return len(s) - len(strings.TrimLeft(s, "0123456789")) }
