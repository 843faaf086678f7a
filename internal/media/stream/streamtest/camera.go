// Package streamtest is an RTSP camera on loopback, for tests and benchmarks. The server is
// gortsplib's, which MediaMTX is built on, and the packets are made by ffmpeg.
package streamtest

import (
	"context"
	"crypto/tls"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"sync/atomic"
	"time"

	"github.com/bluenviron/gortsplib/v5"
	"github.com/bluenviron/gortsplib/v5/pkg/base"
	"github.com/bluenviron/gortsplib/v5/pkg/description"
	"github.com/bluenviron/gortsplib/v5/pkg/format"
	"github.com/pion/rtp"
)

// Camera serves one stream at the path /live.
type Camera struct {
	Media   *description.Media
	UDPOnly bool
	TLS     *tls.Config
	// Challenge, if set, returns the WWW-Authenticate header that refuses a request, or "".
	Challenge func(method, authorization string) string
	// Rewrite, if set, may change each response.
	Rewrite func(*base.Response)

	URL     string // set by Start
	Viewers atomic.Int32

	quiet
	server   *gortsplib.Server
	stream   *gortsplib.ServerStream
	sequence uint16
}

// quiet keeps the library from printing.
type quiet struct{}

func (quiet) OnPacketsLost(*gortsplib.ServerHandlerOnPacketsLostCtx)           {}
func (quiet) OnDecodeError(*gortsplib.ServerHandlerOnDecodeErrorCtx)           {}
func (quiet) OnStreamWriteError(*gortsplib.ServerHandlerOnStreamWriteErrorCtx) {}

// listen starts a server on a free port, and returns its host.
func listen(server *gortsplib.Server) (string, error) {
	server.RTSPAddress, server.WriteQueueSize = "127.0.0.1:0", 4096
	if err := server.Start(); err != nil {
		return "", err
	}
	return server.NetListener().Addr().String(), nil
}

// Start starts the server.
func (c *Camera) Start() error {
	var host string
	var err error
	for range 20 { // UDP needs a pair of free ports
		c.server = &gortsplib.Server{Handler: c, TLSConfig: c.TLS}
		if port := 20000 + 2*rand.IntN(5000); c.UDPOnly {
			c.server.UDPRTPAddress, c.server.UDPRTCPAddress = fmt.Sprintf("127.0.0.1:%d", port), fmt.Sprintf("127.0.0.1:%d", port+1)
		}
		if host, err = listen(c.server); err == nil {
			break
		}
	}
	if err != nil {
		return err
	}
	if c.URL = "rtsp://" + host + "/live"; c.TLS != nil {
		c.URL = "rtsps://" + host + "/live"
	}
	c.sequence = 65500 // about to wrap, as the times are
	c.stream = &gortsplib.ServerStream{Server: c.server, Desc: &description.Session{Medias: []*description.Media{c.Media}}}
	return c.stream.Initialize()
}

// Send sends a frame's packets to every viewer, with a time. A nil packet is lost on the way.
func (c *Camera) Send(frame []*rtp.Packet, at time.Duration) error {
	for _, p := range frame {
		if c.sequence++; p == nil {
			continue
		}
		p = p.Clone()
		p.PayloadType, p.SequenceNumber, p.Timestamp = c.Media.Formats[0].PayloadType(), c.sequence, uint32(at.Microseconds()*9/100-9000)
		if err := c.stream.WritePacketRTP(c.Media, p); err != nil {
			return err
		}
	}
	return nil
}

// Close hangs up on every viewer, and stops the server.
func (c *Camera) Close() {
	c.stream.Close()
	c.server.Close()
}

func (c *Camera) answer(request *base.Request, path string) (*base.Response, *gortsplib.ServerStream, error) {
	if c.Challenge != nil {
		authorization := append(request.Header["Authorization"], "")[0]
		if challenge := c.Challenge(string(request.Method), authorization); challenge != "" {
			return &base.Response{StatusCode: base.StatusUnauthorized, Header: base.Header{"WWW-Authenticate": {challenge}}}, nil, nil
		}
	}
	if path != "/live" {
		return &base.Response{StatusCode: base.StatusNotFound}, nil, nil
	}
	return &base.Response{StatusCode: base.StatusOK}, c.stream, nil
}

// OnResponse is for the server.
func (c *Camera) OnResponse(_ *gortsplib.ServerConn, response *base.Response) {
	if c.Rewrite != nil {
		c.Rewrite(response)
	}
}

// OnDescribe is for the server.
func (c *Camera) OnDescribe(ctx *gortsplib.ServerHandlerOnDescribeCtx) (*base.Response, *gortsplib.ServerStream, error) {
	return c.answer(ctx.Request, ctx.Path)
}

// OnSetup is for the server.
func (c *Camera) OnSetup(ctx *gortsplib.ServerHandlerOnSetupCtx) (*base.Response, *gortsplib.ServerStream, error) {
	if c.UDPOnly && ctx.Transport.Protocol != gortsplib.ProtocolUDP {
		return &base.Response{StatusCode: base.StatusUnsupportedTransport}, nil, nil
	}
	return c.answer(ctx.Request, ctx.Path)
}

// OnPlay is for the server.
func (c *Camera) OnPlay(ctx *gortsplib.ServerHandlerOnPlayCtx) (*base.Response, error) {
	response, _, err := c.answer(ctx.Request, ctx.Path)
	if response.StatusCode == base.StatusOK {
		ctx.Session.SetUserData(true)
		c.Viewers.Add(1)
	}
	return response, err
}

// OnSessionClose is for the server.
func (c *Camera) OnSessionClose(ctx *gortsplib.ServerHandlerOnSessionCloseCtx) {
	if ctx.Session.UserData() != nil {
		c.Viewers.Add(-1)
	}
}

// Clip is a video as a camera would send it.
type Clip struct {
	Media  *description.Media
	Frames [][]*rtp.Packet
}

// Packetise returns what ffmpeg publishes over RTSP when it is given these options.
func Packetise(ctx context.Context, options ...string) (Clip, error) {
	r := &recorder{ended: make(chan struct{})}
	server := &gortsplib.Server{Handler: r}
	host, err := listen(server)
	if err != nil {
		return Clip{}, err
	}
	defer server.Close()
	args := slices.Concat([]string{"-v", "error", "-nostdin"}, options, []string{"-f", "rtsp", "-rtsp_transport", "tcp", "rtsp://" + host + "/clip"})
	if said, err := exec.CommandContext(ctx, "ffmpeg", args...).CombinedOutput(); err != nil {
		return Clip{}, fmt.Errorf("ffmpeg: %w: %s", err, said)
	}
	select {
	case <-r.ended:
		return r.clip, nil
	case <-ctx.Done():
		return Clip{}, ctx.Err()
	}
}

type recorder struct {
	quiet
	clip  Clip
	ended chan struct{}
}

func (r *recorder) OnAnnounce(ctx *gortsplib.ServerHandlerOnAnnounceCtx) (*base.Response, error) {
	r.clip.Media = ctx.Description.Medias[0]
	return &base.Response{StatusCode: base.StatusOK}, nil
}

func (r *recorder) OnSetup(*gortsplib.ServerHandlerOnSetupCtx) (*base.Response, *gortsplib.ServerStream, error) {
	return &base.Response{StatusCode: base.StatusOK}, nil, nil
}

func (r *recorder) OnRecord(ctx *gortsplib.ServerHandlerOnRecordCtx) (*base.Response, error) {
	var frame []*rtp.Packet
	ctx.Session.OnPacketRTPAny(func(_ *description.Media, _ format.Format, p *rtp.Packet) {
		if frame = append(frame, p.Clone()); p.Marker {
			r.clip.Frames, frame = append(r.clip.Frames, frame), nil
		}
	})
	return &base.Response{StatusCode: base.StatusOK}, nil
}

func (r *recorder) OnSessionClose(*gortsplib.ServerHandlerOnSessionCloseCtx) { close(r.ended) }
