package monitor

import (
	"fmt"
	"sync"

	"example.org/saccade/actuator"
)

// poses keeps the head's pose in the latest frames, so that a click can be paired with
// the picture that was clicked. The zero value is ready for use.
type poses struct {
	mu    sync.Mutex
	added int
	ring  [4096]struct { // 17 s at 240 frames a second
		frame uint64
		pose  actuator.Pose
	}
}

func (p *poses) add(frame uint64, pose actuator.Pose) {
	p.mu.Lock()
	defer p.mu.Unlock()
	next := &p.ring[p.added%len(p.ring)]
	next.frame, next.pose = frame, pose
	p.added++
}

// at returns the pose in a frame, or nil if there is no head to have one.
func (p *poses) at(frame uint64) (*actuator.Pose, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.added == 0 {
		return nil, nil
	}
	for _, kept := range p.ring[:min(p.added, len(p.ring))] {
		if kept.frame == frame {
			return &kept.pose, nil
		}
	}
	return nil, fmt.Errorf("frame %d is not among the last %d; look at a newer picture", frame, len(p.ring))
}
