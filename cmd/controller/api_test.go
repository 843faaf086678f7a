package main

import (
	"bufio"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"mime/multipart"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"example.org/saccade/internal/process/must"
	"example.org/saccade/internal/server/dashboard"
)

// hears reads an event stream up to a line that holds some text.
func hears(t *testing.T, stream *bufio.Scanner, text string) {
	t.Helper()
	for stream.Scan() {
		if strings.Contains(stream.Text(), text) {
			return
		}
	}
	t.Fatalf("the stream ended before %s: %v", text, stream.Err())
}

// stall opens a stream, and never reads it.
func (l *served) stall(path string) (net.Conn, error) {
	conn, err := net.Dial("tcp", strings.TrimPrefix(l.url, "http://"))
	if err != nil {
		return nil, err
	}
	_, err = fmt.Fprintf(conn, "GET %s HTTP/1.1\r\nHost: localhost\r\n\r\n", path)
	return conn, errors.Join(err, conn.(*net.TCPConn).SetReadBuffer(4<<10))
}

func TestAPIWatchesAndSteersARig(t *testing.T) {
	t.Parallel()
	rig := startServed(t, "--sim", "--follow", "1h", "--json")
	events := bufio.NewScanner(rig.open("GET /api/events", "").Body)
	hears(t, events, `"event":"track"`)
	rig.expect(http.StatusOK, "GET /healthz", "")
	if m := rig.metrics(); m["frames_total"] == 0 || m["frames_shown_total"]+m["pictures_encoded_total"] > 0 {
		t.Errorf("with no viewer of pictures: %v", m)
	}

	const viewers, pictures = 4, 5
	defer must.Get(rig.stall("/stream.mjpeg")).Close()
	var streams []*multipart.Reader
	for range viewers {
		streams = append(streams, multipart.NewReader(rig.open("GET /stream.mjpeg", "").Body, "picture"))
	}
	for i := range viewers * pictures {
		if size := must.Get(jpeg.Decode(must.Get(streams[i%viewers].NextPart()))).Bounds().Size(); size != image.Pt(640, 480) {
			t.Fatalf("a picture is %v", size)
		}
	}
	// Encoded is read first, as both go on rising.
	if encoded, shown := rig.metrics()["pictures_encoded_total"], rig.metrics()["frames_shown_total"]; encoded < pictures || encoded > shown {
		t.Errorf("%v pictures were encoded of %v frames", encoded, shown)
	}
	eventually(t, "a marked picture, which has colour", func() bool {
		_, coloured := must.Get(jpeg.Decode(strings.NewReader(rig.expect(http.StatusOK, "GET /picture.jpg?marked", "")))).(*image.YCbCr)
		return coloured
	})

	rig.expect(http.StatusOK, "POST /api/stop", "even with a bad body")
	hears(t, events, `{"event":"state","state":"stopped"`)
	rig.expect(http.StatusOK, "POST /api/pause", "")
	rig.expect(http.StatusConflict, "POST /api/home", "")
	rig.expect(http.StatusConflict, "POST /api/look", `{"x": 1, "y": 1}`)
	if s := rig.runsOn(3); s.State != "stopped" || s.Head.Driven || len(s.Targets) > 0 {
		t.Errorf("after a stop: %+v, %+v", s, s.Head)
	}
	rig.expect(http.StatusOK, "POST /api/resume", "")
	rig.until("the head to be driven", func(s servedStatus) bool { return s.Head.Driven })

	if err := rig.end(os.Interrupt); err != nil || !strings.Contains(rig.stdout.String(), `"event":"summary"`) {
		t.Errorf("Ctrl-C gave %v", err)
	}
	hears(t, events, `"event":"summary"`)
}

func TestAPIRefusesWhatItShould(t *testing.T) {
	t.Parallel()
	rig := startServed(t, "--synthetic")
	rig.healthy()
	for _, c := range []struct {
		code                      int
		line, body, header, cause string
	}{
		{400, "POST /api/look", `{"x": 1}`, "", "needs x and y"},
		{400, "POST /api/look", `{"x": 500, "y": 1}`, "", "outside the picture of 128x128"},
		{400, "POST /api/look", `{"x": "1", "y": 1}`, "", "x cannot be the string"},
		{400, "POST /api/look", `x=1&y=1`, "", "bad JSON"},
		{400, "POST /api/find", `{"lable": "7"}`, "", `unknown field \"lable\"`},
		{400, "POST /api/find", `{"label": "7"} {}`, "", "one JSON object"},
		{400, "POST /api/find", `{"label": "<b>"}`, "", `has no label \"\u003cb\u003e\"`},
		{400, "POST /api/dance", "", "", "not a command"},
		{400, "POST /api/display", `{"contrast": 2}`, "", "not from 0 to 1"},
		{400, "POST /api/display", `{"eccentricity": 51}`, "", "not from 0 to 50"},
		{400, "POST /api/teach", `{"picture": 1, "label": "a", "width": 9, "height": 9}`, "", "not held"},
		{400, "GET /api/view?after=x", "", "", "a picture's id"},
		{405, "GET /api/stop", "", "", ""},
		{413, "POST /api/find", strings.Repeat(" ", 5000), "", "too large"},
		{403, "POST /api/stop", "", "Origin: http://other.example", "other sites"},
		{403, "GET /stream.mjpeg", "", "Sec-Fetch-Site: cross-site", "other sites"},
		{403, "GET /api/view", "", "Host: rebound.example", "only to localhost"},
	} {
		if got := rig.expect(c.code, c.line, c.body, strings.FieldsFunc(c.header, func(r rune) bool { return r == '\n' })...); !strings.Contains(got, c.cause) {
			t.Errorf("%s %.40s gave %s, want %s", c.line, c.body, got, c.cause)
		}
	}
	if state := rig.status().State; state == "stopped" {
		t.Error("a refused request stopped the rig")
	}
	rig.fill()
	rig.expect(http.StatusServiceUnavailable, "GET /picture.jpg", "")
	rig.expect(http.StatusOK, "POST /api/stop", "")
}

func TestAnOpenAddressNeedsTheToken(t *testing.T) {
	t.Parallel()
	rig := startAs(t, "controller", "--synthetic", "--listen", "0.0.0.0:0")
	for _, line := range []string{"GET /api/status", "GET /api/view", "GET /api/events", "GET /picture.jpg", "GET /stream.mjpeg", "GET /metrics", "GET /healthz", "POST /api/resume", "POST /api/hold"} {
		rig.expect(http.StatusUnauthorized, line, "", "Authorization: Bearer wrong")
	}
	rig.expect(http.StatusOK, "GET /api/status", "", "Authorization: Bearer "+rig.token())
	rig.expect(http.StatusOK, "GET /metrics?token="+rig.token(), "")
	if strings.Contains(rig.stderr.String(), rig.token()) {
		t.Error("the token is in the log")
	}
}

func (l *served) token() string {
	return strings.TrimSpace(string(must.Get(os.ReadFile(filepath.Join(l.settings, "token")))))
}

// fill takes all places for viewers, until the test ends.
func (l *served) fill() {
	taken := 0
	eventually(l.t, "all places", func() bool {
		if l.open("GET /api/events", "").StatusCode == http.StatusOK {
			taken++
		}
		return taken == dashboard.MaxViewers
	})
}

// One rig is the camera of another, by a URL with a password.
func TestHealthFollowsTheCameraAndItsPasswordNeverShows(t *testing.T) {
	t.Parallel()
	const password = "hunter2"
	camera := startServed(t, "--sim")
	rig := startServed(t, "--camera", strings.Replace(camera.url, "//", "//me:"+password+"@", 1)+"/stream.mjpeg")
	rig.healthy()
	_ = camera.end(syscall.SIGKILL)
	rig.reaches("blind")
	shown := rig.expect(http.StatusServiceUnavailable, "GET /healthz", "") + rig.expect(http.StatusOK, "GET /api/status", "") + rig.expect(http.StatusOK, "GET /metrics", "")
	if !strings.Contains(shown, "camera has stalled") || !strings.Contains(shown, camera.url) || strings.Contains(shown+rig.stderr.String(), password) {
		t.Errorf("it shows %s", shown)
	}
}

func TestEveryPackIsShown(t *testing.T) {
	t.Parallel()
	type view struct {
		Picture struct {
			Belief  struct{ Sites []struct{} }
			Glimpse struct{ Retina []byte }
		}
	}
	for _, args := range [][]string{{"--models", "reference"}, {"--models", "digits"}, {"--all", "--targets", "2"}} {
		rig := startPaused(t, args...)
		rig.stepsToAnswers(1)
		v := decoded[view](rig.expect(http.StatusOK, "GET /api/view", ""))
		if err := rig.end(os.Interrupt); err != nil || (len(v.Picture.Belief.Sites) == 0) != (args[1] == "reference") || len(v.Picture.Glimpse.Retina) == 0 {
			t.Errorf("%v ended with %v, after %+v", args, err, v)
		}
	}
}

func TestAFileIsPlayedWholeAndItsNameStaysText(t *testing.T) {
	t.Parallel()
	folder := filepath.Join(t.TempDir(), "a\"}\n")
	must.Get(0, os.Mkdir(folder, 0o777))
	frame := must.Get(os.ReadFile("testdata/frames/frame1.png"))
	for i := range 1000 { // half a minute, if it keeps real time
		must.Get(0, os.WriteFile(filepath.Join(folder, fmt.Sprint(i, ".png")), frame, 0o666))
	}
	rig := startServed(t, "--camera", folder, "--models", "clutter")
	if s := rig.runsOn(3); s.Missed > 0 {
		t.Errorf("%d frames were missed", s.Missed)
	}
	if text := rig.expect(http.StatusOK, "GET /metrics", ""); !strings.Contains(text, `a\"}\n"} 1`) {
		t.Errorf("the metrics are %s", text)
	}
}
