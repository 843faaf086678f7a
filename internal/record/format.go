// Package record keeps what a loop read and decided as plain files, and reads them
// back. docs/recording.md describes the format.
package record

import (
	"encoding/json"
	"time"

	"example.org/saccade/actuator"
	"example.org/saccade/camera"
	"example.org/saccade/controller"
	"example.org/saccade/models"
)

// FormatVersion is the version that this package writes, and the latest that it reads.
const FormatVersion = 1

// The files of a recording, beside those of its frames and its packs.
const (
	HeaderFile = "recording.json"
	StepsFile  = "steps.jsonl"
	EventsFile = "events.jsonl"
)

// Header is what holds for a whole recording.
type Header struct {
	Version int       `json:"version"`
	Program string    `json:"program"`
	Started time.Time `json:"started"`
	Source  string    `json:"source"`
	Search  Search    `json:"search"` // at the start
	Rig     *Rig      `json:"rig,omitempty"`
}

// Search is a pack, and the options that the user has added to the pack's own.
type Search struct {
	Pack        Pack    `json:"pack"`
	All         bool    `json:"all,omitempty"`
	Find        string  `json:"find,omitempty"`
	MinSize     float64 `json:"min_size,omitempty"`
	MaxSize     float64 `json:"max_size,omitempty"`
	MaxSaccades *int    `json:"max_saccades,omitempty"`

	pack *models.Pack // until it is written
}

// Pack identifies a pack, and says where the recording keeps its copy.
type Pack struct {
	Name   string `json:"name"`
	What   string `json:"what_sha256"`
	Where  string `json:"where_sha256"`
	Folder string `json:"folder"`
}

func searchOf(s *controller.Seeker) *Search {
	m, o := s.Eye().Manifest(), s.Opts()
	search := &Search{
		Pack: Pack{Name: m.Name, What: m.What.SHA256, Where: m.Where.SHA256}, pack: s.Pack(),
		All: o.All, Find: o.Find, MinSize: o.Sizes.Min, MaxSize: o.Sizes.Max,
	}
	if o.MaxSaccades != m.Decision.MaxSaccades {
		search.MaxSaccades = &o.MaxSaccades
	}
	return search
}

// Opts returns the options of such a search with some pack.
func (s Search) Opts(m *models.Manifest) controller.Opts {
	o := controller.DefaultOpts(m)
	o.All, o.Find, o.Sizes = s.All, s.Find, controller.Sizes{Min: s.MinSize, Max: s.MaxSize}
	if s.MaxSaccades != nil {
		o.MaxSaccades = *s.MaxSaccades
	}
	return o
}

// Step is one turn of the loop: what it was given, and then what it did.
type Step struct {
	Index uint64 `json:"step"`
	// Pickup is set on the first step after a gap.
	Pickup *Pickup `json:"pickup,omitempty"`
	Orders []Order `json:"orders,omitempty"`
	// One of Frame, Stall and BadFrame is set. The last two are the source's words.
	Frame    *Frame `json:"frame,omitempty"`
	Stall    string `json:"stall,omitempty"`
	BadFrame string `json:"bad_frame,omitempty"`
	Head     *Head  `json:"head,omitempty"`

	Fixations int              `json:"fixations"`
	Cut       bool             `json:"cut,omitempty"`
	Micros    int64            `json:"micros"`
	State     controller.State `json:"state"`
	Decisions []Decision       `json:"decisions,omitempty"`
	Target    *Target          `json:"target,omitempty"` // if one is held
}

// Target is the loop's exact estimate of one in the world, in the pixels of the picture's middle and in frames.
type Target struct {
	X        float64    `json:"x"`
	Y        float64    `json:"y"`
	Scale    float64    `json:"scale"`
	Velocity [2]float64 `json:"velocity"`
}

// Pickup is the loop as it was at the end of a gap.
type Pickup struct {
	Search *Search         `json:"search"`
	Memory json.RawMessage `json:"memory"` // from controller.Loop.Memory
}

// Order is something that was asked of the loop before a step.
type Order struct {
	Kind   controller.CommandKind `json:"command"`
	X      float64                `json:"x,omitempty"`
	Y      float64                `json:"y,omitempty"`
	From   *[2]float64            `json:"from,omitempty"` // pan and tilt
	Label  string                 `json:"label,omitempty"`
	Search *Search                `json:"search,omitempty"` // for Use
}

func orderOf(c controller.Command) Order {
	o := Order{Kind: c.Kind, X: c.X, Y: c.Y, Label: c.Label}
	if c.Seeker != nil {
		o.Search = searchOf(c.Seeker)
	}
	if c.From != nil {
		pan, tilt := c.From.Degrees()
		o.From = &[2]float64{pan, tilt}
	}
	return o
}

// Command returns the order, without the seeker of a Use.
func (o Order) Command() controller.Command {
	c := controller.Command{Kind: o.Kind, X: o.X, Y: o.Y, Label: o.Label}
	if o.From != nil {
		c.From = &actuator.Pose{Pan: actuator.Angle(o.From[0]), Tilt: actuator.Angle(o.From[1])}
	}
	return c
}

// Frame says where a frame's pixels are, and what goes with them.
type Frame struct {
	Seq uint64 `json:"seq"`
	// Captured counts from the first frame. It is nil for one that came from a file.
	Captured *time.Duration `json:"captured_ns,omitempty"`
	// Time is such a frame's place in its video.
	Time        time.Duration      `json:"time_ns,omitempty"`
	Orientation camera.Orientation `json:"orientation"`
	Shape
	File  string `json:"file"`
	Index int    `json:"index"` // in that file
	CRC   uint32 `json:"crc32"`

	// Pixels is the frame itself. A Reader counts its time from Epoch.
	Pixels *camera.Frame `json:"-"`
}

// Epoch is when the first frame of a recording that is read back was captured.
var Epoch = time.Unix(0, 0)

// Head is what the head told the loop of a frame.
type Head struct {
	State    string            `json:"state"`
	Pan      float64           `json:"pan"`
	Tilt     float64           `json:"tilt"`
	Velocity [2]actuator.Speed `json:"velocity"`
	Fault    string            `json:"fault,omitempty"`
	Fatal    bool              `json:"fatal,omitempty"`
}

// End is how a recording ends.
type End string

// The ends. The first two are written as the last line of the steps.
const (
	Finished End = "finished" // with its run
	AtLimit  End = "limit"
	CutOff   End = "cut off" // as by a kill or a full disk
)

type ending struct {
	End End `json:"end"`
	// Unkept counts the steps of a gap that lasted to the end.
	Unkept uint64 `json:"unkept,omitempty"`
}
