package viscatest

// Model is the ways in which cameras differ.
type Model struct {
	CountsPerDegree float64
	// Reach is the most degrees of pan and of tilt, either way.
	Reach [2]float64
	// FullSpeed is in degrees a second, at the highest speed code.
	FullSpeed float64
	// WhileMoving and BeyondReach are its answers to a move in those cases.
	WhileMoving, BeyondReach Answer
}

// Common is a conference camera that takes a new move at any time.
var Common = Model{CountsPerDegree: 14.4, Reach: [2]float64{170, 90}, FullSpeed: 100, BeyondReach: SyntaxError}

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
