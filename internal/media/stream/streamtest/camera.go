// Package streamtest is an RTSP camera on loopback, for tests and benchmarks. The server is
// gortsplib's, which MediaMTX is built on, and the packets are made by ffmpeg.
package streamtest

import (
	"crypto/tls"
	"math/rand/v2"
	"net"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/bluenviron/gortsplib/v5"
	"github.com/bluenviron/gortsplib/v5/pkg/base"
	"github.com/bluenviron/gortsplib/v5/pkg/description"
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
			c.server.UDPRTPAddress, c.server.UDPRTCPAddress = net.JoinHostPort("127.0.0.1", strconv.Itoa(port)), net.JoinHostPort("127.0.0.1", strconv.Itoa(port+1))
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
