package visca

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"time"
)

// resendAfter is a few video frames, since many cameras answer once a frame.
const resendAfter = 70 * time.Millisecond

// firstNumber follows a reset. It leaves out 0 and 1, so that a reply with either
// shows a camera that ignores our numbers.
const firstNumber = 2

// numbering is what a camera does with sequence numbers.
type numbering int

const (
	untried numbering = iota
	echoed
	// ignored is NewTek's PTZ1, which numbers every reply 1 and takes no request above 3.
	// It is sent only 0, and its replies are known by their kind and order.
	ignored
)

var (
	errSilent     = errors.New("the camera does not answer")
	errFiveDigits = errors.New("the camera's positions have five digits")
)

// link gets requests to a camera over UDP. It reads only during a call, so what
// comes in between waits in the socket.
type link struct {
	socket    socket
	replyPort uint16    // the camera's, or anyPort
	deadline  time.Time // of the driver's current call

	numbers  numbering
	sequence uint32 // of the last packet sent
	inStep   bool   // the camera's sequence number is thought to be ours

	// pause is what the camera wants between a drive and a cancel, in either order.
	pause             time.Duration
	driven, cancelled time.Time

	// The command that was accepted last, and the reply that ended it, if any has.
	command uint32
	ending  reply
}

// during makes one call of the driver. Between calls the claim to the camera's replies
// is the weaker one, so that another process can release it while this one is suspended.
func (l *link) during(call func() error) error {
	if err := l.socket.claim(l.replyPort); err != nil {
		return err
	}
	l.allow(callLimit)
	err := call()
	return cmp.Or(err, l.socket.claim(anyPort))
}

// allow sets how long the camera has to answer what follows.
func (l *link) allow(limit time.Duration) {
	l.deadline = time.Now().Add(limit)
	if l.numbers == ignored { // an old reply would pass for a new one
		l.wait(time.Now().Add(2 * time.Millisecond))
	}
}

// wait takes in replies until a given time, which does not count towards the deadline.
func (l *link) wait(until time.Time) {
	if left := time.Until(until); left > 0 {
		l.deadline = l.deadline.Add(left)
		_, _ = l.await(until, func(reply) bool { return false })
	}
}

// locate asks where the camera is. Its first answer also shows how it numbers them.
func (l *link) locate() (position, error) {
	r, err := l.ask(askPosition, located, locatedInFiveDigits)
	switch {
	case err != nil:
	case r.kind == locatedInFiveDigits:
		err = errFiveDigits
	case l.numbers == untried && r.sequence < firstNumber:
		l.numbers = ignored
	case l.numbers == untried:
		l.numbers = echoed
	}
	return r.position, err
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
		if l.resetIfDue() {
			first = firstNumber
		}
		var r reply
		r, err = l.try(req, func(r reply) bool {
			return l.repliesSince(first, r) && slices.Contains(wanted, r.kind) && !r.refusal.ofCancel()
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

// repliesSince reports whether r may be to the request with the given number, or a later one.
func (l *link) repliesSince(first uint32, r reply) bool {
	return l.numbers != echoed || r.sequence-first <= l.sequence-first
}

// drive sends a pan-tilt command and waits until it is accepted, not until it has ended.
func (l *link) drive(command request) error {
	l.wait(l.cancelled.Add(l.pause))
	wanted := []replyKind{accepted}
	if l.numbers == echoed { // the acceptance may be lost; with no number, a completion may be the last command's
		wanted = append(wanted, completed)
	}
	first := l.sequence + 1
	r, err := l.ask(command, wanted...)
	if r.kind != refused || r.sequence != first { // a second try may be refused because the first was taken
		l.driven = time.Now()
	}
	if err == nil {
		l.command, l.ending = r.sequence, r
	}
	return err
}

// cancelAll empties both slots, and reports whether the camera answered. It does
// not insist, since not every camera answers a cancel.
func (l *link) cancelAll() (answered bool) {
	const tries = 2
	l.wait(l.driven.Add(l.pause))
	for slot := byte(1); slot <= 2; slot++ {
		for range tries {
			if l.cancel(slot) {
				answered = true
				break
			}
		}
	}
	return answered
}

// cancel cancels a slot, and reports whether the camera is known to have heard.
func (l *link) cancel(slot byte) bool {
	l.resetIfDue()
	// "Cancelled" may bear the number of the cancelled command. That ends the
	// wait, but could be an old reply.
	r, err := l.try(cancel(slot), func(r reply) bool {
		if l.numbers == ignored {
			return r.kind == refused
		}
		return r.sequence == l.sequence || r.refusal == errCancelled
	})
	if r.refusal != errEmptySlot {
		l.cancelled = time.Now()
	}
	l.inStep = r.kind != outOfSequence
	return err == nil && l.inStep && l.repliesSince(l.sequence, r)
}

// resetIfDue needs no answer: a camera that missed the reset says so later.
func (l *link) resetIfDue() bool {
	if l.inStep || l.numbers == ignored {
		return false
	}
	_, _ = l.try(resetSequence, func(r reply) bool { return r.kind == sequenceReset })
	l.sequence, l.command, l.inStep = firstNumber-1, 0, true
	return true
}

// try sends a request once, and waits a short while for a reply that answers it.
func (l *link) try(req request, answers func(reply) bool) (reply, error) {
	until := time.Now().Add(min(resendAfter, time.Until(l.deadline)))
	l.sequence++
	if l.numbers == ignored {
		l.sequence = 0
	}
	if err := l.socket.send(req.packet(l.sequence)); err != nil {
		time.Sleep(time.Until(until)) // an unreachable host fails at once, and must not be flooded
		return reply{}, err
	}
	return l.await(until, answers)
}

// await returns the first reply that answers, and takes all its time if there is none.
func (l *link) await(until time.Time, answers func(reply) bool) (r reply, err error) {
	for err = l.socket.SetReadDeadline(until); err == nil; {
		r, err = l.socket.receive()
		if l.numbers == echoed && l.command != 0 && r.sequence == l.command && (r.kind == completed || r.kind == refused) {
			l.ending = r
		}
		if r.kind != garbage && answers(r) {
			return r, nil
		}
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return reply{}, errSilent
	}
	time.Sleep(time.Until(until))
	return reply{}, err
}
