package capture

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"example.org/saccade/internal/process/must"
)

func serve(t *testing.T, handle http.HandlerFunc) string {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return server.URL
}

// trickle answers with the pieces that it is handed, each at once.
func trickle(t *testing.T, contentType string, pieces <-chan []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", contentType)
		for {
			select {
			case piece := <-pieces:
				_, _ = w.Write(piece)
				w.(http.Flusher).Flush()
			case <-r.Context().Done():
				return
			case <-t.Context().Done():
				return
			}
		}
	}
}

func openLive(t *testing.T, o Opts, url string) *Source {
	t.Helper()
	source, err := o.Open(t.Context(), url)
	if err != nil || !source.Live() {
		t.Fatalf("%s is not live: %v", url, err)
	}
	t.Cleanup(func() { source.Close() })
	return source
}

func TestMJPEGPlaysWhateverLiesBetweenItsPictures(t *testing.T) {
	const multipart = "multipart/x-mixed-replace; boundary=b"
	for name, c := range map[string]struct{ contentType, part string }{
		"boundary after":      {multipart, "Content-Type: image/jpeg\r\nContent-Length: %[2]d\r\n\r\n%[1]s\r\n--b\r\n"},
		"no dashes":           {multipart, "b\r\nContent-Type: image/jpeg\r\n\r\n%[1]s\r\n"},
		"no part type":        {multipart, "--b\r\nContent-Length: %[2]d\r\n\r\n%[1]s\r\n"},
		"bare line feeds":     {multipart, "--b\nContent-Type: image/jpeg\n\n%[1]s\n"},
		"a wrong length":      {multipart, "--b\r\nContent-Length: 9%[2]d\r\n\r\n%[1]s\x00\x00\r\n"},
		"a wrong type":        {"text/html", "--b\r\n\r\n%[1]s\r\n"},
		"nothing but JPEGs":   {"application/octet-stream", "%[1]s"},
		"JPEGs called a JPEG": {"image/jpeg", "%[1]s"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pieces := make(chan []byte, 1)
			send := func(n int) {
				file := withEXIF(encodeJPEG(rampFrame(n)), encodeJPEG(image.NewGray(image.Rect(0, 0, 8, 8)))) // with a thumbnail
				pieces <- fmt.Appendf(nil, c.part, file, len(file))
			}
			send(0)
			source := openLive(t, Opts{}, serve(t, trickle(t, c.contentType, pieces)))
			for n := range 4 { // no frame waits for the next
				if f, calls := reach(t, source, n); calls != 1 || f.Seq != uint64(n) {
					t.Errorf("frame %d took %d calls and is numbered %d", n, calls, f.Seq)
				}
				send(n + 1)
			}
		})
	}
}

func TestSloppyHeadersAreForgiven(t *testing.T) {
	const multipart = "Content-Type: multipart/x-mixed-replace; boundary=b\r\n"
	file := encodeJPEG(rampFrame(1))
	for _, head := range []string{
		"200 OK\r\n" + multipart + "Content-Length: -1\r\n\r\n--b\r\n\r\n",
		"200 OK\r\n" + multipart + "Content-Length: 0\r\nTransfer-Encoding: identity\r\n\r\n--b\r\n\r\n",
		"200 OK\r\nHTTP/1.0 200 OK\r\n" + multipart + "--b\r\nContent-Length: 9\r\n\r\n",
		"206 Partial Content\nContent-Type: image/jpeg\n\n\r\n",
		fmt.Sprintf("200 OK\r\nContent-Length: %d\r\nContent-Length: 1\r\n\r\n", len(file)+2),
	} {
		url := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			conn, _, _ := w.(http.Hijacker).Hijack()
			defer conn.Close()
			fmt.Fprintf(conn, "HTTP/1.1 %s%s", head, file)
		})
		reach(t, openLive(t, Opts{}, url), 1)
	}
}

func TestMJPEGMayChangeItsSizeAndFormatAndLoseAFrame(t *testing.T) {
	t.Parallel()
	hd, full := image.Pt(1280, 720), image.Pt(1920, 1080)
	picture := func(size image.Point, format string, n int) []byte {
		flat := write(t, t.TempDir(), "flat.png", encodePNG(rampFrameOf(size, n)))
		return runFFmpeg(t, "-i", flat, "-q", "1", "-pix_fmt", format, "-f", "mjpeg", "-")
	}
	pieces := make(chan []byte, 4)
	pieces <- picture(hd, "yuvj422p", 0)
	source := openLive(t, Opts{}, serve(t, trickle(t, "multipart/x-mixed-replace", pieces)))
	reachAt(t, source, hd, 0)
	for n, next := range []struct {
		size   image.Point
		format string
	}{{hd, "yuvj420p"}, {full, "yuvj422p"}, {full, "yuvj420p"}, {rampSize, "yuvj444p"}} {
		file, cut := picture(next.size, next.format, n+1), fixture("same/colour.jpg")
		pieces <- slices.Concat(cut[:len(cut)/2], []byte("\r\n--b\r\n\r\n"))
		time.Sleep(20 * time.Millisecond)
		pieces <- file
		if f, calls := reachAt(t, source, next.size, n+1); calls != 1 || f.Seq != uint64(2*n+2) {
			t.Errorf("%v took %d calls and is numbered %d", next, calls, f.Seq)
		}
	}
}

func TestMJPEGCarriesItsTimestamps(t *testing.T) {
	t.Parallel()
	pieces := make(chan []byte, 1)
	send := func(n int) {
		pieces <- fmt.Appendf(nil, "--b\r\nX-Timestamp: 1700000000.%06d\r\n\r\n%s\r\n", n*1000, encodeJPEG(rampFrame(n)))
	}
	send(0)
	source := openLive(t, Opts{}, serve(t, trickle(t, "multipart/x-mixed-replace", pieces)))
	first, _ := reach(t, source, 0)
	time.Sleep(100 * time.Millisecond) // held up on the way
	send(7)
	if f, _ := reach(t, source, 7); f.Time-first.Time != 7*time.Millisecond || f.Captured.Sub(first.Captured).Round(time.Millisecond) != 7*time.Millisecond {
		t.Errorf("frames 7 ms apart have times %v and %v apart", f.Time-first.Time, f.Captured.Sub(first.Captured))
	}
}

func TestAURLOfOnePictureIsPolled(t *testing.T) {
	for name, encode := range map[string]func(image.Image) []byte{"JPEG": encodeJPEG, "PNG": encodePNG} {
		for _, chunked := range []bool{false, true} {
			t.Run(fmt.Sprint(name, chunked), func(t *testing.T) {
				t.Parallel()
				var showing, asked atomic.Int32
				guard := &guard{scheme: "MD5"}
				url := serve(t, guard.around(func(w http.ResponseWriter, _ *http.Request) {
					if asked.Add(1)%3 == 0 {
						w.WriteHeader(http.StatusServiceUnavailable)
						return
					}
					if chunked {
						w.(http.Flusher).Flush()
					}
					_, _ = w.Write(encode(rampFrame(int(showing.Load()))))
				}))
				source := openLive(t, Opts{FrameRate: 100}, withLogin(url)+"/snapshot.cgi")
				for n := range 5 {
					showing.Store(int32(n))
					reach(t, source, n)
				}
			})
		}
	}
}

func TestAVideoOnAWebServerPlaysOnce(t *testing.T) {
	dir, copies := t.TempDir(), t.TempDir()
	t.Setenv("TMPDIR", copies)
	last := fixture("video/ramp-index-last.mov")
	write(t, dir, "last.mov", last)
	write(t, dir, "first", fixture("video/ramp.mp4"))
	write(t, dir, "ramp.mjpeg", encodeRamp(t, rampSize, "-q 1 -f mjpeg"))
	runFFmpeg(t, "-i", "testdata/video/ramp.mp4", "-c", "copy", "-master_pl_name", "master.m3u8", "-b:v", "9k", filepath.Join(dir, "ended.m3u8"))
	write(t, dir, "cut.mp4", fixture("video/ramp.mp4")[:1500])
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/chunked":
			w.(http.Flusher).Flush()
			_, _ = w.Write(last)
		case "/broken", "/stalled":
			w.Header().Set("Content-Length", "5000")
			_, _ = w.Write(last)
			if w.(http.Flusher).Flush(); r.URL.Path == "/stalled" {
				<-r.Context().Done()
			}
		default:
			http.FileServer(http.Dir(dir)).ServeHTTP(w, r)
		}
	})
	for _, path := range []string{"/last.mov", "/first?token=1", "/ramp.mjpeg", "/chunked", "/ended.m3u8", "/master.m3u8"} {
		wantRamp(t, url+path, 0, rampFrames)
	}
	_, _, err := play(t, must.Get(Open(t.Context(), url+"/cut.mp4")))
	wantFault(t, err, url+"/cut.mp4", "cut off")
	for _, path := range []string{"/broken", "/stalled"} {
		_, err := Opts{}.open(t.Context(), url+path, time.Second)
		wantFault(t, err, url+path, "broken off")
	}
	if left := must.Get(os.ReadDir(copies)); len(left) > 0 {
		t.Errorf("%v were left behind", left)
	}
}

func TestOtherStreamsOverHTTPPlay(t *testing.T) {
	const h264 = "-c:v libx264 -qp 1 -tune zerolatency -pix_fmt yuv420p "
	for _, format := range []string{"mpegts", "flv", "mp4 -movflags frag_every_frame+empty_moov"} {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			pieces := make(chan []byte, 1)
			pieces <- encodeRamp(t, rampSize, h264+"-vf tpad=stop_mode=clone:stop=200 -f "+format)
			reach(t, openLive(t, Opts{}, serve(t, trickle(t, "application/octet-stream", pieces))), rampFrames-1)
		})
	}
	t.Run("HLS", func(t *testing.T) {
		t.Parallel()
		dir := t.TempDir()
		runFFmpeg(t, slices.Concat(rampInput(rampSize), strings.Fields(h264+"-vf tpad=stop_mode=clone:stop=500 -hls_flags omit_endlist"), []string{filepath.Join(dir, "live.m3u8")})...)
		url := serve(t, (&guard{scheme: "Basic"}).around(http.FileServer(http.Dir(dir)).ServeHTTP))
		reach(t, openLive(t, Opts{}, withLogin(url)+"/live.m3u8"), rampFrames-1)
		wantNoPasswordShown(t)
	})
}

func onePicture(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(encodeJPEG(rampFrame(1))) }

func TestEveryLoginWorksOverHTTP(t *testing.T) {
	for _, scheme := range schemes {
		guard := &guard{scheme: scheme}
		server := httptest.NewTLSServer(guard.around(onePicture)) // with a certificate of its own making
		defer server.Close()
		reach(t, openLive(t, Opts{}, withLogin(server.URL)+"/video?fps=5"), 1)
		if scheme != "Basic" && guard.sawBasic.Load() {
			t.Errorf("a camera that asks for %s was sent the password itself", scheme)
		}
	}
}

func TestARedirectionToAnotherHostTakesNoSecret(t *testing.T) {
	var heard atomic.Value
	other := serve(t, func(w http.ResponseWriter, r *http.Request) {
		heard.Store(r.Header.Get("Authorization") + r.Header.Get("Referer"))
		w.Header().Set("WWW-Authenticate", `Basic realm="other"`)
		w.WriteHeader(http.StatusUnauthorized)
	})
	own := serve(t, (&guard{scheme: "Basic"}).around(http.RedirectHandler(strings.Replace(other, "127.0.0.1", "localhost", 1), http.StatusFound).ServeHTTP))
	if _, err := Open(t.Context(), withLogin(own)+"/?token=1"); err == nil || heard.Load() != "" {
		t.Errorf("the other host heard %q, and the error is %v", heard.Load(), err)
	}
}

func TestEachFaultOverHTTPHasItsOwnMessage(t *testing.T) {
	t.Parallel()
	unknown := bytes.ReplaceAll(runFFmpeg(t, "-i", "testdata/video/ramp.avi", "-c", "copy", "-f", "avi", "-"), []byte("MJPG"), []byte("ZZZZ"))
	url := serve(t, (&guard{scheme: "SHA-256"}).around(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/":
			_, _ = io.WriteString(w, "<!DOCTYPE html><title>Camera</title>")
		case "/busy":
			w.WriteHeader(http.StatusServiceUnavailable)
		case "/empty":
		case "/odd":
			w.(http.Flusher).Flush()
			_, _ = w.Write(unknown)
		default:
			http.NotFound(w, r)
		}
	}))
	closed := httptest.NewServer(nil)
	closed.Close()
	for source, cause := range map[string]string{
		url + "/": "asks for a login",
		strings.Replace(withLogin(url), password, "wrong", 1): "password is wrong",
		withLogin(url) + "/vidoe":                             "no stream at that path",
		withLogin(url) + "/":                                  "web page",
		withLogin(url) + "/busy":                              "busy",
		withLogin(url) + "/empty":                             "sends nothing",
		withLogin(url) + "/odd":                               "codec is unknown",
		withLogin(closed.URL):                                 "refuses the connection",
		strings.Replace(withLogin(url), "http", "https", 1):   "does not answer in HTTPS",
		strings.Replace(withLogin(url), "http", "rtsp", 1):    "does not answer in RTSP",
	} {
		_, err := Open(t.Context(), source)
		wantFault(t, err, strings.NewReplacer("admin:"+password+"@", "", "admin:wrong@", "").Replace(source), cause)
		if errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s timed out", source)
		}
	}
}
