package capture

import (
	"bytes"
	"context"
	"crypto/tls"
	"image"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/bluenviron/gortsplib/v5/pkg/base"
	"github.com/bluenviron/gortsplib/v5/pkg/description"
	"github.com/bluenviron/gortsplib/v5/pkg/format"
	"github.com/bluenviron/gortsplib/v5/pkg/headers"
	"github.com/pion/rtp"

	"example.org/saccade/camera"
	"example.org/saccade/internal/measure/usage"
	"example.org/saccade/internal/media/stream/streamtest"
	"example.org/saccade/internal/process/must"
)

const (
	framePeriod = 40 * time.Millisecond
	// Small packets make fragments even of small frames. Frames 0 and 10 are key frames.
	h264 = "-c:v libx264 -qp 1 -tune zerolatency -threads 1 -pix_fmt yuv420p -g 10 -sc_threshold 0 -pkt_size 100 "
)

func rampClip(t *testing.T, size image.Point, options string) streamtest.Clip {
	return must.Get(streamtest.Packetise(t.Context(), append(rampInput(size), strings.Fields(options)...)...))
}

func start(t testing.TB, cam *streamtest.Camera) *streamtest.Camera {
	must.Get(0, cam.Start())
	t.Cleanup(cam.Close)
	return cam
}

// watch opens a camera, which sends the first frames over and over until they have been seen.
func watch(t *testing.T, cam *streamtest.Camera, url string, first ...[]*rtp.Packet) *Source {
	t.Helper()
	defer repeat(t, cam, first...)()
	return openLive(t, Opts{}, url)
}

// repeat sends frames whenever there is a viewer, until stop is called.
func repeat(t testing.TB, cam *streamtest.Camera, frames ...[]*rtp.Packet) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan struct{})
	go func() {
		defer close(done)
		for ; ctx.Err() == nil; time.Sleep(framePeriod) {
			for i, frame := range frames {
				must.Get(0, cam.Send(frame, time.Duration(i)*framePeriod))
			}
		}
	}()
	return func() {
		cancel()
		<-done
	}
}

// step sends one frame, and wants it to come with no other behind it to push it out.
func step(t *testing.T, cam *streamtest.Camera, source *Source, clip streamtest.Clip, size image.Point, n int) camera.Frame {
	t.Helper()
	must.Get(0, cam.Send(clip.Frames[n], time.Duration(n)*framePeriod))
	f, _ := reachAt(t, source, size, n)
	return f
}

func TestEveryCodecPlaysOverRTSPWithNoLagAndItsOwnTimes(t *testing.T) {
	size := image.Pt(96, 64)
	for name, options := range map[string]string{
		"H.264":                           h264,
		"H.264 described only in the SDP": h264 + "-flags +global_header",
		"H.264 in slices":                 h264 + "-slices 4",
		"H.265":                           "-c:v libx265 -tune zerolatency -x265-params log-level=none:qp=1 -pix_fmt yuv420p -pkt_size 100",
		"MJPEG":                           "-c:v mjpeg -q 1 -huffman default -force_duplicated_matrix 1 -pix_fmt yuvj420p -threads 1",
		"MPEG-4":                          "-c:v mpeg4 -q 1 -qmin 1",
		"MPEG-2":                          "-c:v mpeg2video -q 1 -qmin 1 -flags +low_delay",
		"VP8":                             "-c:v libvpx -qmax 1 -qmin 0 -crf 1 -deadline realtime -pix_fmt yuv420p",
		"VP9":                             "-c:v libvpx-vp9 -lossless 1 -deadline realtime -lag-in-frames 0 -pix_fmt yuv420p -strict experimental",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			clip := rampClip(t, size, options)
			cam := start(t, &streamtest.Camera{Media: clip.Media})
			source := watch(t, cam, cam.URL, clip.Frames[0])
			before := step(t, cam, source, clip, size, 1)
			for n := 2; n < rampFrames; n++ { // the packets' own clock wraps on the way
				f := step(t, cam, source, clip, size, n)
				if f.Time-before.Time != framePeriod {
					t.Errorf("frame %d comes %v after the last", n, f.Time-before.Time)
				}
				before = f
			}
		})
	}
}

func TestJPEGWithRestartMarkersPlaysOverRTSP(t *testing.T) {
	t.Parallel()
	size := image.Pt(96, 64)
	// In slices, ffmpeg restarts after each row of blocks, but does not say so in its packets.
	clip := rampClip(t, size, "-c:v mjpeg -q 1 -huffman default -force_duplicated_matrix 1 -pix_fmt yuvj420p -threads 2 -slices 2")
	for _, p := range slices.Concat(clip.Frames...) {
		p.Payload = slices.Insert(p.Payload, 8, 0, byte(size.X/16), 0xff, 0xff)
		p.Payload[4] += 64
	}
	cam := start(t, &streamtest.Camera{Media: clip.Media})
	step(t, cam, watch(t, cam, cam.URL, clip.Frames[0]), clip, size, 1)
}

func TestATransportStreamPlaysOverRTSP(t *testing.T) {
	t.Parallel()
	var packets []*rtp.Packet
	for piece := range slices.Chunk(encodeRamp(t, rampSize, h264+"-vf tpad=stop_mode=clone:stop=200 -f mpegts"), 7*188) {
		packets = append(packets, &rtp.Packet{Version: 2, Payload: piece})
	}
	cam := start(t, &streamtest.Camera{Media: &description.Media{Type: description.MediaTypeVideo, Formats: []format.Format{&format.MPEGTS{}}}})
	reach(t, watch(t, cam, cam.URL, packets), rampFrames-1)
}

func TestEveryTransportAndLoginWorksOverRTSP(t *testing.T) {
	t.Parallel()
	clip := rampClip(t, rampSize, h264)
	signer := httptest.NewTLSServer(nil) // for a certificate of its own making
	signer.Close()
	cameras := map[string]*streamtest.Camera{"UDP": {UDPOnly: true}, "TLS": {TLS: &tls.Config{Certificates: signer.TLS.Certificates}}}
	for _, scheme := range schemes {
		cameras[scheme] = &streamtest.Camera{Challenge: (&guard{scheme: scheme}).challenge}
	}
	for name, cam := range cameras {
		t.Run(name, func(t *testing.T) {
			cam.Media = clip.Media
			source := watch(t, start(t, cam), withLogin(cam.URL), clip.Frames[0])
			step(t, cam, source, clip, rampSize, 1)
			wantNoPasswordShown(t)
			must.Get(0, source.Close())
			eventually(t, "the session to end", func() bool { return cam.Viewers.Load() == 0 })
		})
	}
}

// A program may exit as soon as it has closed its camera.
func TestClosingWaitsUntilTheRTSPSessionIsGivenUp(t *testing.T) {
	t.Parallel()
	clip := rampClip(t, rampSize, "-c:v mjpeg -huffman default -force_duplicated_matrix 1 -pix_fmt yuvj420p -threads 1")
	ports := make(chan int, 1)
	cam := start(t, &streamtest.Camera{Media: clip.Media, UDPOnly: true, Rewrite: func(response *base.Response) {
		if transport := new(headers.Transport); transport.Unmarshal(response.Header["Transport"]) == nil {
			ports <- transport.ClientPorts[0]
		}
	}})
	must.Get(0, watch(t, cam, cam.URL, clip.Frames[0]).Close())
	// The port is let go after the TEARDOWN has been sent.
	conn := must.Get(net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1), Port: <-ports}))
	must.Get(0, conn.Close())
}

func TestAnRTSPStreamMayChangeItsSizeAndFormat(t *testing.T) {
	t.Parallel()
	day := rampClip(t, image.Pt(640, 480), h264)
	cam := start(t, &streamtest.Camera{Media: day.Media})
	source := watch(t, cam, cam.URL, day.Frames[0])
	for size, format := range map[image.Point]string{{1280, 720}: "yuv420p", {320, 240}: "yuvj420p", {640, 480}: "yuvj422p"} {
		night := rampClip(t, size, h264+"-x264-params repeat-headers=1 -colorspace bt470bg -pix_fmt "+format)
		step(t, cam, source, night, size, 10)
		step(t, cam, source, night, size, 11)
	}
}

func TestAfterALostPacketNothingComesUntilAKeyFrame(t *testing.T) {
	t.Parallel()
	clip := rampClip(t, rampSize, h264)
	cam := start(t, &streamtest.Camera{Media: clip.Media, UDPOnly: true})
	source := watch(t, cam, cam.URL, clip.Frames[0])
	before := step(t, cam, source, clip, rampSize, 1)
	must.Get(0, cam.Send([]*rtp.Packet{nil}, 0))
	for n := range 100 { // more than the library waits for a late one
		must.Get(0, cam.Send(clip.Frames[3+n%7], time.Duration(n)*time.Millisecond))
		time.Sleep(time.Millisecond)
	}
	if f := step(t, cam, source, clip, rampSize, 10); f.Seq != before.Seq+1 {
		t.Errorf("%d frames were made up", f.Seq-before.Seq-1)
	}
}

func TestOverTCPAGapInTheNumbersIsNoLoss(t *testing.T) {
	t.Parallel()
	clip := rampClip(t, rampSize, h264)
	for n := range clip.Frames { // as where a camera numbers its private packets with them
		clip.Frames[n] = slices.Insert(clip.Frames[n], 1, nil)
	}
	cam := start(t, &streamtest.Camera{Media: clip.Media})
	source := watch(t, cam, cam.URL, clip.Frames[0])
	step(t, cam, source, clip, rampSize, 1)
	step(t, cam, source, clip, rampSize, 2)
}

func TestFaultsInADescriptionAreForgiven(t *testing.T) {
	t.Parallel()
	clip := rampClip(t, rampSize, h264+"-x264-params repeat-headers=1")
	cam := start(t, &streamtest.Camera{Media: clip.Media, Rewrite: func(response *base.Response) {
		if len(response.Body) > 0 {
			delete(response.Header, "Content-Type")
			response.Body = bytes.Replace(response.Body, []byte("sprop-parameter-sets="), []byte("sprop-parameter-sets=!"), 1)
			response.Body = append(response.Body, "m=audio 0 RTP/AVP 97\r\na=rtpmap:97 MPEG4-GENERIC/8000\r\na=fmtp:97 config=\r\n"...)
		}
	}})
	step(t, cam, watch(t, cam, cam.URL, clip.Frames[0]), clip, rampSize, 1)
}

func TestFramesAreWholeWhateverTheMarkersSay(t *testing.T) {
	size := image.Pt(96, 64)
	for name, marker := range map[string]bool{"never set": false, "always set": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			clip := rampClip(t, size, h264+"-slices 4")
			for _, p := range slices.Concat(clip.Frames...) {
				p.Marker = marker
			}
			cam := start(t, &streamtest.Camera{Media: clip.Media})
			source := watch(t, cam, cam.URL, clip.Frames[0])
			must.Get(0, cam.Send(clip.Frames[10], 10*framePeriod))
			for n := 10; n < 15; n++ { // each is known to have ended only when the next begins
				must.Get(0, cam.Send(clip.Frames[n+1], time.Duration(n+1)*framePeriod))
				reachAt(t, source, size, n)
			}
		})
	}
}

func TestADecodersCrashCostsAReconnection(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the decoder is found through /proc")
	}
	clip := rampClip(t, rampSize, h264)
	cam := start(t, &streamtest.Camera{Media: clip.Media})
	defer repeat(t, cam, clip.Frames[0])()
	source := openLive(t, Opts{}, cam.URL)
	must.Get(0, syscall.Kill(usage.Children(os.Getpid(), "ffmpeg")[0], syscall.SIGSEGV))
	eventually(t, "the crash to be told", func() bool {
		_, err := source.Next(t.Context())
		return err != nil && strings.Contains(err.Error(), "the decoder ended with signal: segmentation fault")
	})
	recovered(t, source)
	must.Get(0, source.Close())
	eventually(t, "nothing to be left", func() bool { return cam.Viewers.Load() == 0 && usage.Children(os.Getpid(), "ffmpeg") == nil })
}

func TestEachFaultOverRTSPHasItsOwnMessage(t *testing.T) {
	t.Parallel()
	serving := func(kind description.MediaType, f format.Format) string {
		return start(t, &streamtest.Camera{
			Media: &description.Media{Type: kind, Formats: []format.Format{f}}, Challenge: (&guard{scheme: "SHA-256"}).challenge,
		}).URL
	}
	url := serving(description.MediaTypeVideo, &format.H264{PayloadTyp: 96, PacketizationMode: 1})
	odd := serving(description.MediaTypeVideo, &format.Generic{PayloadTyp: 96, RTPMa: "SVAC/90000", ClockRat: 90000})
	sound := serving(description.MediaTypeAudio, &format.G711{MULaw: true, SampleRate: 8000, ChannelCount: 1})
	closed := httptest.NewServer(nil)
	closed.Close()
	for source, cause := range map[string]string{
		url: "asks for a login",
		strings.Replace(withLogin(url), password, "wrong", 1): "password is wrong",
		withLogin(url) + "2": "no stream at that path",
		withLogin(odd):       `codec, "SVAC" of payload type 96, is unknown`,
		withLogin(sound):     "no video",
		withLogin(strings.Replace(closed.URL, "http", "rtsp", 1)): "refuses the connection",
	} {
		_, err := Open(t.Context(), source)
		wantFault(t, err, strings.NewReplacer("admin:"+password+"@", "", "admin:wrong@", "").Replace(source), cause)
	}
}

// BenchmarkLatency gives the mean time from sending a frame's last packet to having it, at the camera's pace,
// beside that of decoding it: ffmpeg's own, from a file and at the same pace, with nothing handed over.
func BenchmarkLatency(b *testing.B) {
	const frames = 100
	for _, size := range []string{"640x480", "1920x1080"} {
		b.Run(size, func(b *testing.B) {
			path := filepath.Join(b.TempDir(), "noisy.h264")
			runFFmpeg(b, "-f", "lavfi", "-i", "testsrc2=d=4:s="+size+",noise=alls=6:allf=t", "-preset", "veryfast", "-tune", "zerolatency", "-threads", "1", path)
			clip := must.Get(streamtest.Packetise(b.Context(), "-i", path, "-c", "copy"))
			cam := start(b, &streamtest.Camera{Media: clip.Media})
			stop := repeat(b, cam, clip.Frames[0])
			source := must.Get(Opts{Grey: true}.Open(b.Context(), cam.URL))
			defer source.Close()
			stop()
			time.Sleep(time.Second)
			must.Get(source.Next(b.Context())) // the last of the repeats, or the first
			var waiting, decoding time.Duration
			for n := 0; b.Loop(); n++ {
				at, packets := time.Duration(n+1)*framePeriod, clip.Frames[n%frames]
				must.Get(0, cam.Send(packets[:len(packets)-1], at))
				time.Sleep(framePeriod / 2)
				sent := time.Now()
				must.Get(0, cam.Send(packets[len(packets)-1:], at))
				source.Recycle(must.Get(source.Next(b.Context())))
				waiting += time.Since(sent)
				time.Sleep(framePeriod/2 - time.Since(sent))
			}
			said := must.Get(exec.Command("ffmpeg", "-benchmark_all", "-threads", "1", "-re", "-i", path, "-f", "null", "-").CombinedOutput())
			for _, micros := range regexp.MustCompile(`(\d+) real decode_video`).FindAllSubmatch(said, -1) {
				decoding += must.Get(time.ParseDuration(string(micros[1]) + "us")) // a frame has several
			}
			b.ReportMetric(waiting.Seconds()*1e3/float64(b.N), "ms-to-frame")
			b.ReportMetric(decoding.Seconds()*1e3/frames, "ms-decoding")
		})
	}
}
