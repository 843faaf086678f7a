package visca

import (
	"errors"
	"fmt"
	"time"
)

// greetLimit is how long each question of New may go unanswered.
const greetLimit = 5 * resendAfter

// New finds the camera at HOST or HOST:PORT, asks what it is, and does not move it.
func New(address string, opts Opts) (*Camera, error) {
	if err := opts.Check(); err != nil {
		return nil, fmt.Errorf("visca: %w", err)
	}
	parsed, err := ParseAddress(address)
	if err != nil {
		return nil, err
	}
	remote, err := parsed.Resolve()
	if err != nil {
		return nil, err
	}
	first, err := openSocket(remote, opts.LocalPort)
	if err != nil {
		return nil, fmt.Errorf("visca: %w; check the network, and that the local port is free", err)
	}
	c := &Camera{link: link{socket: first}}
	err = c.call("find the camera", func() (err error) {
		if err = c.link.find(opts.LocalPort == 0); err == nil {
			c.model, err = c.link.identify()
		}
		return err
	})
	if err != nil {
		c.Close()
		return nil, err
	}
	c.opts = opts.fitted(c.model)
	// Another process may have just driven or cancelled.
	c.link.pause, c.link.driven, c.link.cancelled = c.model.pause, time.Now(), time.Now()
	return c, nil
}

// find gets a first answer. Sony's cameras send theirs only to the number of their
// own port. That is taken second, since other programs may want it.
func (l *link) find(mayChangePort bool) error {
	err := l.greet()
	if !errors.Is(err, errSilent) || !mayChangePort {
		return err
	}
	camera := l.socket.camera
	fixed, taken := openSocket(camera, camera.Port())
	if taken == nil {
		l.socket.Close()
		l.socket = fixed
	}
	if err = l.greet(); errors.Is(err, errSilent) && taken != nil {
		return fmt.Errorf("%w, or only to local port %d, which is not free (%w)", err, camera.Port(), taken)
	}
	return err
}

// greet listens for an answer from the camera's own port, and then from any.
func (l *link) greet() (err error) {
	for _, l.replyPort = range []uint16{l.socket.camera.Port(), anyPort} {
		if err := l.socket.claim(l.replyPort); err != nil {
			return err
		}
		l.allow(greetLimit)
		if _, err = l.locate(); !errors.Is(err, errSilent) || !l.socket.shared {
			break
		}
	}
	return err
}

// identify returns the camera's model, as it is mounted.
func (l *link) identify() (model, error) {
	version, err := l.inquire(askVersion, identified)
	m := version.identity.model()
	if err != nil || m.up == m.down {
		return m, err
	}
	flip, err := l.inquire(askFlipped, switchedOn, switchedOff)
	switch flip.kind {
	case switchedOff:
	case switchedOn:
		m.up, m.down = m.down, m.up
	default: // the camera itself will refuse the wrong side
		m.down = m.up
	}
	return m, err
}

// inquire is ask for what a camera need not know. It fails only if the camera has gone.
//
// Silence may be a passing loss, so it asks again straight after the camera has answered
// something else. Those turns are brief, since some cameras never answer.
func (l *link) inquire(req request, wanted ...replyKind) (reply, error) {
	for _, limit := range []time.Duration{greetLimit, 2 * resendAfter, 2 * resendAfter} {
		l.allow(limit)
		if r, err := l.ask(req, wanted...); err == nil || errors.Is(err, errSyntax) {
			return r, nil
		}
		l.allow(greetLimit)
		if _, err := l.locate(); err != nil {
			return reply{}, err
		}
	}
	return reply{}, nil
}
