package opencv

import (
	"image"
	"os"
	"path/filepath"

	"gocv.io/x/gocv"
)

// WritePicture writes a picture with packed rows, in the format that the path's extension names.
func WritePicture(path string, picture *image.RGBA) error {
	rgba, bgr := rgbaPixels(picture).mat(), gocv.NewMat()
	defer rgba.Close()
	defer bgr.Close()
	check(gocv.CvtColor(rgba, &bgr, gocv.ColorRGBAToBGR))
	file, err := gocv.IMEncode(gocv.FileExt(filepath.Ext(path)), bgr)
	if err != nil {
		return err
	}
	defer file.Close()
	return os.WriteFile(path, file.GetBytes(), 0o666)
}
