package visca

import (
	"errors"
	"net"
	"os"
	"slices"
	"time"
)

// resendAfter is a few video frames, since many cameras answer once a frame.
const resendAfter = 70 * time.Millisecond

var errSilent = errors.New("the camera does not answer")

// link gets requests to a camera over UDP. It reads only during a call, so what
// comes in between waits in the socket.
type link struct {
	conn     net.Conn
	deadline time.Time // of the driver's current call
	sequence uint32    // of the last packet sent
	inStep   bool      // the camera's sequence number is thought to be ours

	// The command that was accepted last, and the reply that ended it, if any has.
	command uint32
	ending  reply
}

// ask sends a request until a reply of a wanted kind comes, or a refusal, which
// it returns as the error.
//
// Each try has a new number, because a camera refuses one that it has seen. A
// late reply to an earlier try counts all the same.
func (l *link) ask(req request, wanted ...replyKind) (reply, error) {
	wanted = append(wanted, refused, outOfSequence)
	first, err := l.sequence+1, errSilent
	for time.Now().Before(l.deadline) {
		if !l.inStep {
			l.resetSequence()
			first = 1
		}
		var r reply
		r, err = l.try(req, func(r reply) bool {
			return r.sequence-first <= l.sequence-first && slices.Contains(wanted, r.kind) && r.refusal != errCancelled
		})
		switch {
		case err != nil:
		case r.kind == outOfSequence:
			l.inStep, err = false, errors.New("the camera rejects our sequence numbers")
		case r.kind == refused:
			return r, r.refusal
		default:
			return r, nil
		}
	}
	l.inStep = false
	return reply{}, err
}

// order sends a command and waits until it is accepted, not until it has ended.
func (l *link) order(command request) error {
	r, err := l.ask(command, accepted, completed) // the acceptance may have been lost
	if err == nil {
		l.command, l.ending = r.sequence, r
	}
	return err
}

// cancelAll empties both slots, and reports whether the camera is known to have
// heard. It does not insist, since not every camera answers a cancel.
func (l *link) cancelAll() bool {
	const tries = 2
	heard := 0
	for slot := byte(1); slot <= 2; slot++ {
		for range tries {
			if l.cancelled(slot) {
				heard++
				break
			}
		}
	}
	return heard == 2
}

// cancelled cancels a slot, and reports whether the camera is known to have heard.
func (l *link) cancelled(slot byte) bool {
	if !l.inStep {
		l.resetSequence()
	}
	// "Cancelled" may bear the number of the cancelled command. That ends the
	// wait, but could be an old reply.
	r, err := l.try(cancel(slot), func(r reply) bool { return r.sequence == l.sequence || r.refusal == errCancelled })
	l.inStep = r.kind != outOfSequence
	return err == nil && l.inStep && r.sequence == l.sequence
}

// resetSequence needs no answer: a camera that missed it says so later.
func (l *link) resetSequence() {
	_, _ = l.try(resetSequence, func(r reply) bool { return r.kind == sequenceReset })
	l.sequence, l.command, l.inStep = 0, 0, true
}

// try sends a request once, and waits a short while for a reply that answers it.
func (l *link) try(req request, answers func(reply) bool) (reply, error) {
	until := time.Now().Add(min(resendAfter, time.Until(l.deadline)))
	r, err := l.exchange(req, answers, until)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return r, errSilent
	}
	if err != nil {
		time.Sleep(time.Until(until)) // an unreachable host fails at once, and must not be flooded
	}
	return r, err
}

func (l *link) exchange(req request, answers func(reply) bool, until time.Time) (reply, error) {
	if err := l.conn.SetDeadline(until); err != nil {
		return reply{}, err
	}
	l.sequence++
	if _, err := l.conn.Write(req.packet(l.sequence)); err != nil {
		return reply{}, err
	}
	var packet [64]byte // more than any reply, so a longer packet fails its length check
	for {
		n, err := l.conn.Read(packet[:])
		if err != nil {
			return reply{}, err
		}
		r := parseReply(packet[:n])
		if l.command != 0 && r.sequence == l.command && (r.kind == completed || r.kind == refused) {
			l.ending = r
		}
		if r.kind != garbage && answers(r) {
			return r, nil
		}
	}
}
