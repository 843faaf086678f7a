package whole

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"io"
	"net/http"
	"regexp"
	"runtime"
	"sync"
	"time"

	"example.org/saccade/controller"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/measure/bench/footage"
)

// liveCase is a live loop that is timed while it runs.
type liveCase struct {
	name    string
	stage   stage
	size    image.Point
	subject footage.Subject
	flags   []string
	viewer  viewer // or nil
}

func (t *runner) live(ctx context.Context) error {
	return errors.Join(
		t.each(ctx, t.onVideo(ctx, footage.VGA, 450, "--camera"), t.onVideo(ctx, footage.HD, 90, "--camera"),
			t.followFolder(ctx, footage.VGA, 300), t.followFolder(ctx, footage.HD, 60)),
		t.timeLive(ctx,
			liveCase{name: "MJPEG over HTTP", stage: stageStream, size: footage.VGA, subject: footage.Card},
			liveCase{name: "MJPEG over HTTP", stage: stageStream, size: footage.HD, subject: footage.Card},
			liveCase{name: "H.264 over RTSP", stage: t.stageRTSP, size: footage.VGA, subject: footage.Card},
			liveCase{name: "H.264 over RTSP", stage: t.stageRTSP, size: footage.HD, subject: footage.Card}))
}

func (t *runner) rpicam(ctx context.Context) error {
	var cases []liveCase
	for _, size := range []image.Point{footage.VGA, footage.HD} {
		cases = append(cases,
			liveCase{name: "following", stage: t.stageRPiCam, size: size, subject: footage.Card},
			liveCase{name: "an empty view", stage: t.stageRPiCam, size: size, subject: footage.Empty})
	}
	return t.timeLive(ctx, append(cases, liveCase{"following, with --record", t.stageRPiCam, footage.VGA, footage.Card, []string{"--record", t.path("")}, nil})...)
}

func (t *runner) dashboard(ctx context.Context) error {
	with := func(name string, size image.Point, v viewer) liveCase {
		return liveCase{"rpicam, " + name, t.stageRPiCam, size, footage.Card, []string{"--listen", "0"}, v}
	}
	return t.timeLive(ctx, with("no viewer", footage.VGA, nil), with("the page", footage.VGA, page),
		with("an MJPEG viewer", footage.VGA, stream), with("the page", footage.HD, page))
}

func (t *runner) timeLive(ctx context.Context, cases ...liveCase) error {
	if runtime.GOOS != "linux" {
		return errors.New("a live camera is timed only on Linux")
	}
	for _, v := range cases {
		if err := t.timeLiveCase(ctx, v); err != nil {
			return fmt.Errorf("%s %s: %w", named(v.size), v.name, err)
		}
	}
	return nil
}

func (t *runner) timeLiveCase(ctx context.Context, v liveCase) error {
	film, err := t.film(ctx, v.size, v.subject)
	if err != nil {
		return err
	}
	var helpers sync.WaitGroup
	defer helpers.Wait()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	args, err := v.stage(ctx, &helpers, film)
	if err != nil {
		return err
	}
	p, err := t.start(ctx, append(args, v.flags...)...)
	if err != nil {
		return err
	}
	helpers.Go(func() {
		<-p.ended
		stop(cmp.Or(p.err, errors.New("the loop has ended")))
	})
	if err := p.await(ctx, v.subject); err != nil {
		return err
	}
	if v.viewer != nil {
		helpers.Go(func() {
			stop(fmt.Errorf("the viewer has ended: %w", v.viewer(ctx, address.FindString(p.stderrText()))))
		})
	}
	// An empty view is searched in every frame at first, and then after each nap.
	settle, watch := t.Watch/4, t.Watch
	if v.subject == footage.Empty {
		settle, watch = 2*time.Second, (watch + controller.Nap - 1).Truncate(controller.Nap)
	}
	if err := pause(ctx, settle); err != nil {
		return err
	}
	cost, err := p.watch(ctx, watch, v.subject)
	cost.Name = named(v.size) + " " + v.name
	return t.report(cost, err)
}

// await returns once the loop follows the card, or has found nothing where there is nothing.
func (p *process) await(ctx context.Context, subject footage.Subject) error {
	ctx, cancel := context.WithTimeoutCause(ctx, time.Minute, errors.New("the loop has not settled within a minute"))
	defer cancel()
	for {
		if t := p.soFar(); t.tracks > 0 || subject == footage.Empty && t.answers > 0 {
			return nil
		}
		if err := pause(ctx, 20*time.Millisecond); err != nil {
			return err
		}
	}
}

// watch charges the CPU time to the frames that were followed, so that dropping some does not make a loop look cheaper.
func (p *process) watch(ctx context.Context, length time.Duration, subject footage.Subject) (Cost, error) {
	from, errFrom := p.cpuSoFar()
	before, began := p.soFar(), time.Now()
	err := pause(ctx, length)
	to, errTo := p.cpuSoFar()
	after := p.soFar()
	frames := after.tracks - before.tracks
	if subject == footage.Empty {
		frames = int(time.Since(began).Seconds()*footage.FrameRate + 0.5)
	}
	switch err = cmp.Or(err, errFrom, errTo); {
	case err != nil:
		return Cost{}, err
	case frames == 0:
		return Cost{}, errors.New("no frame was followed")
	}
	return Cost{
		Per: "frame", Count: frames, Micros: micros(to-from, frames), MB: events.Round(after.peak.MB(), 1),
		Core:   events.Round((to-from).Seconds()/float64(frames)*footage.FrameRate, 4),
		Stages: []Stage{{"looking", micros(after.computed-before.computed, frames)}},
	}, nil
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}

// address finds the dashboard's in what the program has said.
var address = regexp.MustCompile(`http://127\.0\.0\.1:\d+/`)

// viewer watches a dashboard until ctx ends.
type viewer func(ctx context.Context, url string) error

// page asks for one view after another, as the dashboard's page does.
func page(ctx context.Context, url string) (err error) {
	var view struct{ Picture struct{ ID uint64 } }
	for err == nil {
		err = get(ctx, fmt.Sprint(url, "api/view?after=", view.Picture.ID), func(body io.Reader) error { return json.NewDecoder(body).Decode(&view) })
	}
	return err
}

func stream(ctx context.Context, url string) error {
	return get(ctx, url+"stream.mjpeg", func(body io.Reader) error {
		_, err := io.Copy(io.Discard, body)
		return errors.Join(err, io.ErrUnexpectedEOF)
	})
}

func get(ctx context.Context, url string, read func(io.Reader) error) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return errors.New(reply.Status)
	}
	return read(reply.Body)
}
