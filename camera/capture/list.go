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
	pictureExtensions = []string{".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".bmp", ".webp", ".tif", ".tiff"}
	videoExtensions   = []string{
		".mp4", ".m4v", ".mov", ".3gp", ".avi", ".mkv", ".webm", ".mpg", ".mpeg", ".ts", ".mts", ".m2ts",
		".wmv", ".flv", ".ogv", ".mjpg", ".mjpeg", ".h264", ".y4m",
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
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, named(dir, explain(err))
	}
	var paths []string
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if !strings.HasPrefix(entry.Name(), ".") && (IsPicture(path) || IsVideo(path)) && isFile(path, entry) {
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

func leadingDigits(s string) (n int) {
	for n < len(s) && '0' <= s[n] && s[n] <= '9' {
		n++
	}
	return n
}
