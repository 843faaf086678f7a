package sim

import (
	"image"
	"math"

	"example.org/saccade/camera"
)

const (
	surround = 128
	// sceneSide is the side of the square that holds the picture, in frame pixels.
	// It is wide enough for a picture of 2.5 to 1.
	sceneSide = 640
)

// Show puts a picture straight ahead, with its shorter side as high as the view.
func (r *Rig) Show(picture camera.Frame) {
	size := picture.Size()
	r.scene, r.view = camera.NewWindow(sceneSide, false), nil
	r.scene.Read(&picture, camera.Gaze{X: float64(size.X) / 2, Y: float64(size.Y) / 2, Scale: float64(min(size.X, size.Y)) / height})
}

// Locate returns where a point of a shown picture of the given size lies in the
// frame when the head is straight ahead.
func Locate(g camera.Gaze, size image.Point) camera.Gaze {
	zoom := height / float64(min(size.X, size.Y))
	return camera.Gaze{X: width/2 + (g.X-float64(size.X)/2)*zoom, Y: height/2 + (g.Y-float64(size.Y)/2)*zoom, Scale: g.Scale * zoom}
}

// Size is that of the camera's frames.
var Size = image.Pt(width, height)

// render casts a ray from each pixel onto the scene.
func (r *Rig) render() []byte {
	sinPan, cosPan := math.Sincos(r.angles[0] * math.Pi / 180)
	sinTilt, cosTilt := math.Sincos(r.angles[1] * math.Pi / 180)
	pixels, scene := make([]byte, width*height), r.scene.Planes[0]
	for i := range pixels {
		right, up := float64(i%width)+0.5-width/2, height/2-float64(i/width)-0.5
		ahead := focal*cosTilt - up*sinTilt
		up = focal*sinTilt + up*cosTilt
		right, ahead = right*cosPan+ahead*sinPan, ahead*cosPan-right*sinPan
		x, y := sceneSide/2+focal*right/ahead-0.5, sceneSide/2-focal*up/ahead-0.5
		if pixels[i] = surround; ahead > 0 && x >= 0 && y >= 0 && x < sceneSide-1 && y < sceneSide-1 {
			at, across, down := int(y)*sceneSide+int(x), x-float64(int(x)), y-float64(int(y))
			top := float64(scene[at])*(1-across) + float64(scene[at+1])*across
			bottom := float64(scene[at+sceneSide])*(1-across) + float64(scene[at+sceneSide+1])*across
			pixels[i] = uint8(top*(1-down) + bottom*down + 0.5)
		}
	}
	return pixels
}
