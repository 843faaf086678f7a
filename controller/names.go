package controller

import (
	"example.org/saccade/actuator"
	"example.org/saccade/controller/search"
	"example.org/saccade/controller/steer"
	"example.org/saccade/controller/track"
	"example.org/saccade/controller/world"
	"example.org/saccade/models"
)

// What a caller meets of the packages below, so that it need import only this one.
//
//nolint:revive // each is described where it is declared
type (
	Opts     = search.Opts
	Sizes    = search.Sizes
	Search   = search.Search
	Answer   = search.Answer
	Site     = search.Site
	Decision = search.Decision
	Prospect = search.Prospect
	Action   = search.Action
	Stop     = search.Stop
	Track    = track.Track
	View     = world.View
	Rig      = steer.Rig
	Head     = steer.Head
	Explorer = steer.Explorer
)

// The values of Action and Stop, and the least of Sizes.
const (
	Survey        = search.Survey
	Saccade       = search.Saccade
	Done          = search.Done
	StopGain      = search.StopGain
	StopBudget    = search.StopBudget
	StopExhausted = search.StopExhausted
	LeastSize     = search.LeastSize
)

// The faults of a rig that its picture shows up.
var (
	ErrStuck    = steer.ErrStuck
	ErrFrozen   = steer.ErrFrozen
	ErrWrongWay = steer.ErrWrongWay
)

// DefaultOpts returns the settings that come with a perception, or with a pack's manifest.
func DefaultOpts(p models.Described) Opts { return Opts{Decision: p.Traits().Decision} }

// NewSearch returns the decision step alone, for a caller that takes the glimpses itself.
func NewSearch(p models.Described, o Opts) (*Search, error) { return search.New(p, o) }

// NewExplorer returns an Explorer that goes by a belief over a head's whole travel.
func NewExplorer(head actuator.Opts) Explorer { return steer.NewExplorer(head) }

// Focal returns a View's focal length for a camera that sees so many degrees across so many pixels.
func Focal(pixels int, degrees float64) float64 { return world.Focal(pixels, degrees) }
