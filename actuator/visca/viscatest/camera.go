// Package viscatest emulates a PTZ camera as a VISCA over IP server on the
// loopback interface, with a network that can lose, repeat, delay and damage
// packets. It moves in real time, and shares no constant with the driver.
package viscatest

import (
	"errors"
	"net"
	"net/netip"
	"os"
	"slices"
	"sync"
	"testing"
	"time"
)

// Camera is a running server. It is safe for concurrent use.
type Camera struct {
	conn *net.UDPConn

	mu       sync.Mutex
	firmware firmware
	peer     netip.AddrPort // the last to send
	faults   []Fault
	delayed  [][]byte
	silent   bool
}

// Start returns a camera that points straight ahead, and serves until the test ends.
func Start(t testing.TB, model Model) *Camera {
	t.Helper()
	conn, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	c := &Camera{conn: conn, firmware: firmware{model: model}}
	var serving sync.WaitGroup
	serving.Go(c.serve)
	t.Cleanup(func() {
		conn.Close()
		serving.Wait()
	})
	return c
}

// Address returns the camera's HOST:PORT.
func (c *Camera) Address() string { return c.conn.LocalAddr().String() }

// State is a camera at one moment.
type State struct {
	// At and Goal are pan and tilt in degrees, and Speed is that of the last move.
	At, Goal, Speed [2]float64
	// Moving lasts until the move's completion has been sent.
	Moving bool
	// Commands counts all that have reached the firmware, but not inquiries.
	Commands int
	// FaultsLeft counts those injected that have not struck yet.
	FaultsLeft int
	// Peer is where the last request came from.
	Peer netip.AddrPort
}

// State returns what the camera is doing.
func (c *Camera) State() State {
	c.mu.Lock()
	defer c.mu.Unlock()
	f := &c.firmware
	return State{
		At: f.mount.at(time.Now()), Goal: f.mount.to, Speed: f.mount.speed, Moving: f.busy,
		Commands: f.orders, FaultsLeft: len(c.faults), Peer: c.peer,
	}
}

// Inject queues faults, one for each of the next requests.
func (c *Camera) Inject(faults ...Fault) { c.change(func() { c.faults = append(c.faults, faults...) }) }

// SetFullSpeed changes the model's full speed, for later moves.
func (c *Camera) SetFullSpeed(speed float64) { c.change(func() { c.firmware.model.FullSpeed = speed }) }

// SetSilent makes the camera ignore every packet, as if it were unplugged.
func (c *Camera) SetSilent(silent bool) { c.change(func() { c.silent = silent }) }

// SetStandby makes the camera answer inquiries and refuse to move.
func (c *Camera) SetStandby(standby bool) { c.change(func() { c.firmware.standby = standby }) }

// SetSequence changes the number that requests must exceed, as another controller would.
func (c *Camera) SetSequence(sequence uint32) { c.change(func() { c.firmware.sequence = sequence }) }

// Reboot forgets any move without a word, and points the camera straight ahead.
func (c *Camera) Reboot() {
	c.change(func() { c.firmware = firmware{model: c.firmware.model, orders: c.firmware.orders} })
}

func (c *Camera) change(do func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	do()
}

func (c *Camera) serve() {
	const tick = 2 * time.Millisecond // how late a completion may be
	request := make([]byte, 64)
	for c.conn.SetReadDeadline(time.Now().Add(tick)) == nil {
		n, from, err := c.conn.ReadFromUDPAddrPort(request)
		if err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
			return
		}
		c.change(func() {
			now := time.Now()
			c.send(c.firmware.finish(now))
			if err == nil && !c.silent {
				c.peer = from
				c.send(c.receive(request[:n], now))
			}
		})
	}
}

// receive passes a request through the next fault.
func (c *Camera) receive(request []byte, now time.Time) [][]byte {
	fault := NoFault
	if len(c.faults) > 0 {
		fault, c.faults = c.faults[0], c.faults[1:]
	}
	if fault == LoseRequest {
		return nil
	}
	late, replies := c.delayed, c.firmware.handle(request, now)
	c.delayed = nil
	switch fault {
	case LoseReply:
		replies = replies[min(1, len(replies)):]
	case DuplicateRequest:
		replies = append(replies, c.firmware.handle(request, now)...)
	case DuplicateReply:
		replies = slices.Repeat(replies, 2)
	case DelayReply:
		c.delayed, replies = replies, nil
	case Garble:
		replies = append(damaged(replies), replies...)
	}
	return append(late, replies...)
}

func damaged(packets [][]byte) (copies [][]byte) {
	for _, p := range packets {
		last := len(p) - 1
		copies = append(copies, nil, p[:5], p[:last], append(p[:last:last], 0x00), slices.Repeat(p, 20))
	}
	return copies
}

func (c *Camera) send(packets [][]byte) {
	for _, p := range packets {
		_, _ = c.conn.WriteToUDPAddrPort(p, c.peer) // UDP promises nothing
	}
}
