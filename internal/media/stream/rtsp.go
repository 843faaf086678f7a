package stream

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"github.com/bluenviron/gortsplib/v5"
	"github.com/bluenviron/gortsplib/v5/pkg/base"
	"github.com/bluenviron/gortsplib/v5/pkg/description"
	"github.com/bluenviron/gortsplib/v5/pkg/format"
	"github.com/bluenviron/gortsplib/v5/pkg/liberrors"
	"github.com/pion/rtp"
)

// rtspCamera is one RTSP session.
type rtspCamera struct {
	login
	client gortsplib.Client

	badParameters bool // the description cannot be read with them
	session       *description.Session
	media         *description.Media
	format        format.Format
}

// errTransport marks a camera that has described its stream, but will not send it in the way asked for.
var errTransport = errors.New("the camera sends its stream over neither TCP nor UDP; close other viewers, and turn off multicast in its settings")

// openRTSP tries TCP first, which loses nothing and passes firewalls.
func openRTSP(life context.Context, end context.CancelFunc, a Address) (Stream, error) {
	s, err := playRTSP(life, end, a, gortsplib.ProtocolTCP)
	if errors.Is(err, errTransport) {
		return playRTSP(life, end, a, gortsplib.ProtocolUDP)
	}
	return s, err
}

func playRTSP(life context.Context, end context.CancelFunc, a Address, transport gortsplib.Protocol) (s Stream, err error) {
	c := &rtspCamera{address: a}
	c.client = gortsplib.Client{
		Scheme: a.url.Scheme, Host: a.url.Host, Protocol: &transport, UserAgent: "Saccade",
		ReadTimeout:   time.Minute, // the caller has less patience
		AnyPortEnable: true,        // of the camera's own address: some send from another than they name
		DialContext:   dialer.DialContext, DialTLSContext: dialTLS, ListenPacket: listenWide,
		// The library's own login knows no qop, which a SHA-256 digest needs.
		OnRequest: c.authorise, OnResponse: c.onResponse,
		// Or it would print.
		OnTransportSwitch: func(error) {}, OnPacketsLost: func(uint64) {}, OnDecodeError: func(error) {},
	}
	if err := c.client.Start(); err != nil {
		return nil, c.explain(err)
	}
	context.AfterFunc(life, c.client.Close)
	if err = c.describe(); err == nil {
		// Closing waits for the TEARDOWN, without which a camera keeps a UDP viewer for a minute.
		s, err = c.play(life, func() { end(); c.client.Close() })
	}
	if err != nil {
		c.client.Close()
		return nil, err
	}
	return s, nil
}

// listenWide makes room for the burst of packets that is a key frame.
func listenWide(network, address string) (net.PacketConn, error) {
	conn, err := net.ListenPacket(network, address)
	if udp, ok := conn.(*net.UDPConn); ok {
		_ = udp.SetReadBuffer(4 << 20) // the system may allow less
	}
	return conn, err
}

// describe finds the first video that can be decoded.
func (c *rtspCamera) describe() error {
	request := func() (err error) {
		c.session, _, err = c.client.Describe((*base.URL)(c.address.url))
		return err
	}
	err := c.ask(request)
	if _, invalid := errors.AsType[liberrors.ErrClientSDPInvalid](err); invalid {
		c.badParameters = true
		err = c.ask(request)
	}
	if err != nil {
		return c.explain(err)
	}
	c.media, c.format, err = findVideo(c.session)
	if h264, ok := c.format.(*format.H264); ok {
		h264.PacketizationMode = 1 // which takes in mode 0, for which the library refuses UDP
	}
	return err
}

func (c *rtspCamera) play(life context.Context, end context.CancelFunc) (s Stream, err error) {
	err = c.ask(func() error { _, err := c.client.Setup(c.session.BaseURL, c.media, 0, 0); return err })
	if err == nil {
		s = c.receive(life, end)
		err = c.ask(func() error { _, err := c.client.Play(nil); return err })
	}
	switch status := statusOf(err); {
	case err == nil:
		return s, nil
	case status == base.StatusUnauthorized, status == base.StatusNotEnoughBandwidth, status == base.StatusServiceUnavailable:
		return nil, c.explain(err)
	}
	return nil, errTransport // for which cameras have many statuses, or hang up
}

func findVideo(session *description.Session) (*description.Media, format.Format, error) {
	err := errors.New("the stream has no video, only sound or data; look the video's path up in the camera's manual")
	for _, media := range session.Medias {
		for _, f := range media.Formats {
			_, isContainer := f.(*format.MPEGTS)
			if codec, _ := unpackerOf(f); codec != "" || isContainer {
				return media, f, nil
			}
			if media.Type == description.MediaTypeVideo {
				name, _, _ := strings.Cut(f.RTPMap(), "/")
				err = fmt.Errorf("the stream's codec, %q of payload type %d, is unknown; set the camera to H.264, H.265 or MJPEG", name, f.PayloadType())
			}
		}
	}
	return nil, nil, err
}

// receive returns the stream that packets will go to.
func (c *rtspCamera) receive(life context.Context, end context.CancelFunc) Stream {
	codec, _ := unpackerOf(c.format)
	if codec == "" {
		r, w := io.Pipe()
		context.AfterFunc(life, func() { _ = r.Close() }) // or a write would hold up the client's closing
		c.client.OnPacketRTP(c.media, c.format, func(p *rtp.Packet) { _, _ = w.Write(p.Payload) })
		go func() { w.CloseWithError(c.client.Wait()) }()
		return &Container{body{r, closer(end), ErrLost}}
	}
	frames := newFrames(codec, end)
	c.client.OnPacketRTP(c.media, c.format, (&receiver{format: c.format, to: frames, lossless: *c.client.Protocol == gortsplib.ProtocolTCP}).take)
	go func() {
		_ = c.client.Wait() // its words are of sockets
		frames.fail(ErrLost)
	}()
	return frames
}

// ask makes a request, and makes it again if it brought a challenge.
func (c *rtspCamera) ask(request func() error) error {
	err := request()
	if statusOf(err) == base.StatusUnauthorized && c.address.user != nil {
		err = request()
	}
	return err
}

func (c *rtspCamera) authorise(request *base.Request) {
	// The client's host follows a redirection. That of the request is the camera's idea of its own name.
	if !c.isFor(c.client.Scheme, (&base.URL{Host: c.client.Host}).Hostname()) {
		return
	}
	if answer := c.authorization(string(request.Method), request.URL.String()); answer != "" {
		request.Header["Authorization"] = base.HeaderValue{answer}
	}
}

func (c *rtspCamera) onResponse(response *base.Response) {
	if response.StatusCode == base.StatusUnauthorized {
		c.challenged(response.Header["WWW-Authenticate"])
	}
	if bytes.HasPrefix(response.Body, []byte("v=")) {
		response.Header["Content-Type"] = base.HeaderValue{"application/sdp"}
		response.Body = tidySDP(response.Body, !c.badParameters)
	}
}

func statusOf(err error) base.StatusCode {
	bad, _ := errors.AsType[liberrors.ErrClientBadStatusCode](err)
	return bad.Code
}

func (c *rtspCamera) explain(err error) error {
	if status := statusOf(err); status != 0 {
		return c.refusal(int(status))
	}
	if _, invalid := errors.AsType[liberrors.ErrClientSDPInvalid](err); invalid { // whose words quote the camera's, and so perhaps the URL
		return errors.New("the camera describes its stream wrongly; update its firmware, or try its other stream")
	}
	return explain(err, strings.ToUpper(c.address.url.Scheme))
}
