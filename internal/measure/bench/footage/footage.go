// Package footage makes the inputs that are timed: test digits on cards in the simulator's
// room, on neither of which a built-in pack was trained. It needs no file.
package footage

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/internal/media/ffmpeg"
	"example.org/saccade/internal/native/opencv"
	"example.org/saccade/internal/sim"
	"example.org/saccade/internal/sim/mnist"
	"example.org/saccade/internal/sim/simrig"
)

// FrameRate is that of a film, in frames a second. A film lasts one second, and ends where it began.
const FrameRate = 30

// The sizes that are timed.
var (
	VGA   = image.Pt(640, 480)
	HD    = image.Pt(1920, 1080)
	Photo = image.Pt(4000, 3000)
)

// Subject is what a picture shows.
type Subject string

// The subjects.
const (
	Card  Subject = "a card"
	Empty Subject = "nothing"
)

var room = sync.OnceValue(func() *sim.Panorama { return sim.Room().InColour() })

// Film returns YUV420 frames of a still camera, in whose view any card goes round in a circle.
func Film(ctx context.Context, size image.Point, subject Subject) ([]camera.Frame, error) {
	const radius = 2.5 // degrees
	return shoot(ctx, size, subject, 0, FrameRate, func(at time.Duration) (sim.Direction, bool) {
		sin, cos := math.Sincos(2 * math.Pi * at.Seconds())
		return sim.Direction{Pan: radius * cos, Tilt: radius * sin}, true
	})
}

// Stills returns YUV420 frames, each of another part of the room and with any card in another place.
func Stills(ctx context.Context, size image.Point, subject Subject, count int) (stills []camera.Frame, err error) {
	rng := rand.New(rand.NewPCG(1, 0))
	for range count {
		pan := 300*rng.Float64() - 150
		frames, err := shoot(ctx, size, subject, pan, 1, sim.Still(sim.Direction{Pan: pan + 40*rng.Float64() - 20, Tilt: 20*rng.Float64() - 10}))
		if err != nil {
			return nil, err
		}
		stills = append(stills, frames...)
	}
	return stills, nil
}

func shoot(ctx context.Context, size image.Point, subject Subject, pan float64, count int, path sim.Path) ([]camera.Frame, error) {
	digits, err := mnist.Test()
	if err != nil {
		return nil, err
	}
	spec, seed := sim.DefaultSpec, math.Float64bits(pan)
	spec.Width, spec.Height, spec.FrameRate, spec.Sag = size.X, size.Y, FrameRate, 0
	spec.Pan.MinStop, spec.Pan.MaxStop = pan, pan
	rig := sim.New(spec, room(), new(sim.VirtualTime), seed)
	if card := simrig.NewCard(rand.New(rand.NewPCG(seed, 1)), digits); subject == Card {
		// A small picture has a larger card, so that it can still be read.
		card.Path, card.Height = path, card.Height*max(1, float64(VGA.X)/float64(size.X))
		rig.Show(card.Target)
	}
	frames := make([]camera.Frame, count)
	for i := range frames {
		if frames[i], err = rig.Next(ctx); err != nil {
			return nil, err
		}
		frames[i].Captured = time.Time{}
	}
	return frames, nil
}

// Player is a camera.Source of so many frames, which it numbers.
type Player struct {
	Frame          func(index int) camera.Frame
	Length, Played int
}

// Next implements camera.Source.
func (p *Player) Next(context.Context) (camera.Frame, error) {
	if p.Played == p.Length {
		return camera.Frame{}, io.EOF
	}
	frame := p.Frame(p.Played)
	frame.Seq = uint64(p.Played)
	p.Played++
	return frame, nil
}

// Close does nothing.
func (p *Player) Close() error { return nil }

// JPEG encodes a frame as a camera would.
func JPEG(f *camera.Frame) ([]byte, error) {
	return opencv.JPEG{Longest: max(f.Width, f.Height), Quality: 90}.Frame(f)
}

// WritePicture writes a frame as a .jpg or a .png file, and makes its folder.
func WritePicture(path string, f *camera.Frame) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	if filepath.Ext(path) != ".jpg" {
		return opencv.WritePicture(path, f.RGBA())
	}
	file, err := JPEG(f)
	return errors.Join(err, os.WriteFile(path, file, 0o666))
}

// WriteFolder fills a new folder with so many pictures of one extension. Once the frames
// have run out, they come round again as links.
func WriteFolder(dir, extension string, frames []camera.Frame, count int) (err error) {
	name := func(i int) string { return fmt.Sprint(i, extension) }
	for i := 0; i < count && err == nil; i++ {
		if path := filepath.Join(dir, name(i)); i < len(frames) {
			err = WritePicture(path, &frames[i])
		} else {
			err = os.Symlink(name(i%len(frames)), path)
		}
	}
	return err
}

// WriteVideo writes a film, so many times over, as an .h264 file. It is encoded only once.
func WriteVideo(path string, film []camera.Frame, times int) error {
	video, err := ffmpeg.Encode(path, ffmpeg.Format{Size: film[0].Size(), FrameRate: FrameRate})
	if err != nil {
		return err
	}
	for i := range film {
		video.Write(film[i].RGBA(), time.Duration(i)*time.Second/FrameRate)
	}
	if err := video.Close(); err != nil {
		return err
	}
	once, err := os.ReadFile(path)
	return errors.Join(err, os.WriteFile(path, bytes.Repeat(once, times), 0o666))
}
