package monitor

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"sync"

	"example.org/saccade/actuator"
	"example.org/saccade/controller"
)

// Order is a command as another program writes it.
type Order struct {
	Command controller.CommandKind `json:"command"`
	X       *float64               `json:"x"`
	Y       *float64               `json:"y"`
	Frame   *uint64                `json:"frame"` // that X and Y are of
	Stops   *uint64                `json:"stops"` // as the sender of a resume last saw them
	Label   *string                `json:"label"`
}

func (o Order) command() (controller.Command, error) {
	c := controller.Command{Kind: o.Command}
	switch {
	case c.Kind == controller.Look && (o.X == nil || o.Y == nil):
		return c, errors.New("look needs x and y, in pixels")
	case c.Kind == controller.Look:
		c.X, c.Y = *o.X, *o.Y
	case c.Kind == controller.Find && o.Label == nil:
		return c, errors.New(`find needs a label, or "" for any`)
	case c.Kind == controller.Find:
		c.Label = *o.Label
	}
	return c, c.Check()
}

// Decode reads one JSON object, or none, into a struct. It refuses unknown fields,
// which are likely misspelt, and repeated ones, of which either may be meant.
func Decode(text []byte, into any) error {
	if len(bytes.TrimSpace(text)) == 0 {
		return nil
	}
	err := json.Unmarshal(text, into, json.RejectUnknownMembers(true), json.MatchCaseInsensitiveNames(true))
	if bad, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("bad JSON: %w; send one JSON object", bad.Err)
	}
	switch wrong, ok := errors.AsType[*json.SemanticError](err); {
	case !ok:
		return err
	case wrong.JSONPointer == "":
		return errors.New("send one JSON object")
	case errors.Is(err, json.ErrUnknownName):
		return fmt.Errorf("bad JSON: unknown field %q", wrong.JSONPointer.LastToken())
	default:
		return fmt.Errorf("%s cannot be the %s that was given", wrong.JSONPointer.LastToken(), kinds[wrong.JSONKind])
	}
}

var kinds = map[jsontext.Kind]string{'"': "string", '0': "number", 't': "bool", 'f': "bool", '[': "array", '{': "object"}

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
