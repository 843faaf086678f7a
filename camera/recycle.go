package camera

// Recycler is a Source that can fill a frame's memory again, which spares the garbage
// collector. A frame that is not given back is never touched.
type Recycler interface {
	// Recycle takes back a frame from Next, once. The caller must be the only one who ever had its planes.
	Recycle(Frame)
}

// Recycle gives a frame back to its source, if that is a Recycler. A source that wraps
// another is not one by accident, so it may keep the frames that it passes on.
func Recycle(s Source, f Frame) {
	if r, ok := s.(Recycler); ok {
		r.Recycle(f)
	}
}

func (t turned) Recycle(f Frame) { Recycle(t.Source, f) }

func (r *reconnecting) Recycle(f Frame) { Recycle(r.source, f) }

// Recycle implements Recycler. It never waits.
func (l *Latest) Recycle(f Frame) {
	select {
	case l.spent <- f:
	default:
	}
}

// passBack is for the goroutine that reads src.
func (l *Latest) passBack(src Source) {
	select {
	case f := <-l.spent:
		Recycle(src, f)
	default:
	}
}
