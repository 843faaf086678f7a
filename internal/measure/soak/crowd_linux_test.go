package soak

import (
	"context"
	"io"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
)

// crowd is the viewers of one act.
type crowd struct {
	url      string
	dismiss  context.CancelFunc
	present  sync.WaitGroup
	received atomic.Int64 // bytes
}

var client = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

// arrive brings a few viewers, and returns how many. Some stall, and some hang up in the middle of a reply.
func (c *crowd) arrive(rng *rand.Rand) int {
	paths := []string{"stream.mjpeg", "stream.mjpeg?marked", "api/events", "api/view", "picture.jpg", "api/status", "metrics", "nowhere"}
	ctx, dismiss := context.WithCancel(context.Background())
	c.dismiss = dismiss
	viewers := 1 + rng.IntN(4)
	for range viewers {
		request, _ := http.NewRequestWithContext(ctx, http.MethodGet, c.url+paths[rng.IntN(len(paths))], nil) // the URL is valid
		wanted, stalls := int64(1)<<(8+rng.IntN(12)), rng.IntN(3) == 0
		c.present.Go(func() {
			reply, err := client.Do(request)
			if err != nil {
				return // dismissed already
			}
			defer reply.Body.Close()
			n, _ := io.CopyN(io.Discard, reply.Body, wanted)
			if c.received.Add(n); stalls {
				<-ctx.Done()
			}
		})
	}
	return viewers
}

func (c *crowd) leave() {
	if c.dismiss != nil {
		c.dismiss()
		c.present.Wait()
	}
}
