package dashboard

import (
	"bytes"
	"encoding/json"
	"errors"
	"image"
	"image/png"
	"sync"
	"sync/atomic"

	"example.org/saccade/camera"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/media/annotate"
	"example.org/saccade/internal/native/opencv"
	"example.org/saccade/models"
)

var jpeg = opencv.JPEG{Longest: 1280, Quality: 80}

// picture is a snapshot with its renderings, each made by the first call.
type picture struct {
	id    uint64
	frame *camera.Frame
	// A JPEG, that with the targets drawn in, and the JSON of all that the page shows.
	plain, marked, described func() ([]byte, error)
}

// renderer renders snapshots, on viewers' goroutines. It repeats the loop's last glimpse
// with an eye of its own, so that the loop need copy no patch and no map.
type renderer struct {
	runtime models.Runtime
	encoded atomic.Uint64

	mu     sync.Mutex
	closed bool
	eye    *models.Eye
	buffer *png.EncoderBuffer
}

func (r *renderer) picture(id uint64, shot snapshot) *picture {
	p := &picture{id: id, frame: shot.frame}
	p.plain = sync.OnceValues(func() ([]byte, error) {
		r.encoded.Add(1)
		encoder := jpeg
		if max(shot.frame.Width, shot.frame.Height) < 320 { // it is shown enlarged
			encoder.Quality = 100
		}
		return encoder.Frame(shot.frame)
	})
	p.marked = sync.OnceValues(func() ([]byte, error) {
		if len(shot.targets) == 0 {
			return p.plain()
		}
		r.encoded.Add(1)
		return mark(&shot)
	})
	p.described = sync.OnceValues(func() (_ []byte, err error) {
		d := describe(id, &shot)
		if d.JPEG, err = p.plain(); err != nil {
			return nil, err
		}
		if d.Glimpse, err = r.glimpse(&shot); err != nil {
			return nil, err
		}
		return json.Marshal(d)
	})
	return p
}

func mark(shot *snapshot) ([]byte, error) {
	var answers []events.Answer
	for _, t := range shot.targets {
		answers = append(answers, events.Answer{Found: true, Guess: t.Label, Confidence: t.Confidence, Place: t.Place})
	}
	drawn, err := annotate.Draw(shot.frame, answers)
	if err != nil {
		return nil, err
	}
	return jpeg.Picture(drawn)
}

func (r *renderer) glimpse(shot *snapshot) (_ *glimpse, err error) {
	if len(shot.path) == 0 {
		return nil, nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.open(shot.pack); err != nil {
		return nil, err
	}
	// The head may have turned away since.
	gaze := shot.view.Picture(shot.gaze)
	gaze.X, gaze.Y = min(max(gaze.X, 0), float64(shot.view.Size.X)), min(max(gaze.Y, 0), float64(shot.view.Size.Y))
	taken, err := r.eye.Fixate(shot.frame, gaze)
	if err == nil {
		err = r.eye.Survey(shot.frame)
	}
	if err != nil {
		return nil, err
	}
	g := describeGlimpse(r.eye.Manifest(), taken)
	if g.Fovea, err = r.encode(r.eye.Fovea()); err != nil {
		return nil, err
	}
	g.Retina, err = r.encode(shot.pack.Retina().Reconstruct(r.eye.RetinaValues()))
	return g, err
}

func (r *renderer) open(pack *models.Pack) (err error) {
	if r.closed {
		return errors.New("the loop has ended")
	}
	if r.eye != nil && r.eye.Pack() == pack {
		return nil
	}
	if err := r.closeEye(); err != nil {
		return err
	}
	r.eye, err = pack.Open(r.runtime)
	return err
}

func (r *renderer) closeEye() (err error) {
	if r.eye != nil {
		err = r.eye.Close()
	}
	r.eye = nil
	return err
}

func (r *renderer) close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.closed = true
	return r.closeEye()
}

func (r *renderer) encode(patch image.Image) ([]byte, error) {
	var file bytes.Buffer
	err := (&png.Encoder{CompressionLevel: png.BestSpeed, BufferPool: r}).Encode(&file, patch)
	return file.Bytes(), err
}

// Get and Put implement png.EncoderBufferPool, which spares a megabyte of garbage a patch.
func (r *renderer) Get() *png.EncoderBuffer  { return r.buffer }
func (r *renderer) Put(b *png.EncoderBuffer) { r.buffer = b }
