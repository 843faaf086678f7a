package streamtest

import (
	"context"
	"fmt"
	"os/exec"
	"slices"

	"github.com/bluenviron/gortsplib/v5"
	"github.com/bluenviron/gortsplib/v5/pkg/base"
	"github.com/bluenviron/gortsplib/v5/pkg/description"
	"github.com/bluenviron/gortsplib/v5/pkg/format"
	"github.com/pion/rtp"
)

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
