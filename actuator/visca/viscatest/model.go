package viscatest

import "time"

// Model is the ways in which cameras differ.
type Model struct {
	CountsPerDegree float64
	// Reach is the most degrees of pan and of tilt, either way.
	Reach [2]float64
	// Dip, unless it is zero, is the most degrees of tilt down, or up if Flipped.
	Dip     float64
	Flipped bool
	// FullSpeed is in degrees a second, at the highest speed code.
	FullSpeed float64
	// WhileMoving and BeyondReach are its answers to a move in those cases.
	WhileMoving, BeyondReach Answer

	// Version is the seven bytes that it tells of itself. With none it refuses that
	// inquiry and the one about flipping, or ignores them if it is Terse.
	Version string
	Terse   bool
	// OneSpeed means that a move has one speed code for both axes, and then 00.
	OneSpeed bool
	// FiveDigits gives the pan position a fifth digit.
	FiveDigits bool
	// Pause is the time that it wants from a drive to a cancel, and from a cancel to a
	// drive. One that comes sooner is answered as usual, and the motors ignore it.
	Pause time.Duration
	// IgnoresCancel means that it neither answers nor obeys one.
	IgnoresCancel bool

	// FixedPort sends replies to the number of its own port, whichever the request came from.
	FixedPort bool
	// OtherPort sends them from another port than its own.
	OtherPort bool
	// Unnumbered ignores requests with a sequence number above 3, and gives every reply number 1.
	Unnumbered bool
	// OddAcceptance begins each acceptance with A0.
	OddAcceptance bool
}

// Common is a conference camera that takes a new move at any time.
var Common = Model{CountsPerDegree: 14.4, Reach: [2]float64{170, 90}, FullSpeed: 100, BeyondReach: SyntaxError}

// Sony is a BRC-X400. Its manual does not say what it does with a move under way.
var Sony = Model{
	CountsPerDegree: 51.2, Reach: [2]float64{170, 90}, Dip: 20, FullSpeed: 101, BeyondReach: SyntaxError,
	Version: "\x00\x01\x05\x1C\x02\x00\x02", OneSpeed: true, Pause: 200 * time.Millisecond, FixedPort: true,
}

// travel returns the least and the most degrees of an axis.
func (m Model) travel(axis int) (low, high float64) {
	switch reach := m.Reach[axis]; {
	case axis == 0 || m.Dip == 0:
		return -reach, reach
	case m.Flipped:
		return -reach, m.Dip
	default:
		return -m.Dip, reach
	}
}

// Answer is what a camera does with a move.
type Answer int

// The answers.
const (
	// Obey replaces the move under way, and stops at the end of the reach.
	Obey Answer = iota
	SyntaxError
	BufferFull
	NotPossible
	// AcceptThenRefuse sends an acknowledgement, and then "not possible".
	AcceptThenRefuse
)

// Fault is what the network does to one request and its immediate replies.
type Fault int

// The faults.
const (
	NoFault Fault = iota
	LoseRequest
	// LoseReply loses the first reply.
	LoseReply
	DuplicateRequest
	DuplicateReply
	// DelayReply holds the replies back until the next request, and sends them before its own.
	DelayReply
	// Garble sends damaged copies of each reply before it.
	Garble
)
