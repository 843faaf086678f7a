package retina

import "example.org/saccade/camera"

// tint pools the colour of a Contours retina's cells. Colour needs no fine
// detail, so it has a window of its own with one pixel for each block.
type tint struct {
	cells  [][]poolTap
	window *camera.Window
}

func newTint(p *pooling) *tint {
	t := &tint{p.cells, camera.NewWindow(p.opts.Size/2, true)}
	t.window.Taps = (p.opts.Taps + 1) / 2
	return t
}

// encode fills the two channels that follow those of the contours.
func (t *tint) encode(values []float32, f *camera.Frame, g camera.Gaze) {
	// The scale is compressed, so that a pale colour counts beside a vivid one.
	const knee = 24
	t.window.Read(f, g.Zoomed(1))
	blues, reds, n := t.window.Planes[1], t.window.Planes[2], len(t.cells)
	for cell, taps := range t.cells {
		var cb, cr float32
		for _, tap := range taps {
			cb, cr = cb+tap.weight*float32(blues[tap.block]), cr+tap.weight*float32(reds[tap.block])
		}
		cb, cr = 2*cb-128, 2*cr-128 // the weights are for sums of two pixels
		gain := 4 / (knee + sqrt(cb*cb+cr*cr))
		values[contourChannels*n+cell], values[(contourChannels+1)*n+cell] = cb*gain, cr*gain
	}
}
