// Package viscatest emulates a PTZ camera as a VISCA over IP server on the
// loopback interface, with a network that can lose, repeat, delay and damage
// packets. It moves in real time, and shares no constant with the driver.
package viscatest

import (
	"cmp"
	"errors"
	"net"
	"net/netip"
	"os"
	"runtime"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"
)

// Camera is a running server. It is safe for concurrent use.
type Camera struct {
	conn, out *net.UDPConn // for requests, and for replies
	address   netip.AddrPort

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
	if !model.FixedPort {
		return start(t, model, netip.AddrPortFrom(controller, 0))
	}
	// It needs an address of its own, or it would answer itself.
	return start(t, model, netip.AddrPortFrom(controller.Next(), reservePort(t)))
}

// StartNeighbour returns another camera of a FixedPort model, with the same port at the next address.
func (c *Camera) StartNeighbour(t testing.TB, model Model) *Camera {
	t.Helper()
	return start(t, model, netip.AddrPortFrom(c.address.Addr().Next(), c.address.Port()))
}

func start(t testing.TB, model Model, address netip.AddrPort) *Camera {
	t.Helper()
	conn := listen(t, address)
	c := &Camera{conn: conn, out: conn, address: addressOf(conn), firmware: firmware{model: model}}
	if model.OtherPort {
		c.out = listen(t, netip.AddrPortFrom(address.Addr(), 0))
	}
	var serving sync.WaitGroup
	serving.Go(c.serve)
	t.Cleanup(func() {
		conn.Close()
		serving.Wait()
	})
	return c
}

// Address returns the camera's HOST:PORT.
func (c *Camera) Address() string { return c.address.String() }

// State is a camera at one moment.
type State struct {
	// At and Goal are pan and tilt in degrees, and Speed is that of the last move.
	At, Goal, Speed [2]float64
	// Moving lasts until the motors stand and the move's completion has been sent.
	Moving bool
	// Commands counts all that have reached the firmware, but not inquiries.
	Commands int
	// Hurried counts those that came within the model's Pause.
	Hurried int
	// FaultsLeft counts those injected that have not struck yet.
	FaultsLeft int
	// Peer is where the last request came from.
	Peer netip.AddrPort
}

// State returns what the camera is doing.
func (c *Camera) State() State {
	c.mu.Lock()
	defer c.mu.Unlock()
	f, now := &c.firmware, time.Now()
	return State{
		At: f.mount.at(now), Goal: f.mount.to, Speed: f.mount.speed, Moving: f.busy || f.mount.moving(now),
		Commands: f.orders, Hurried: f.hurried, FaultsLeft: len(c.faults), Peer: c.peer,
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
	model, to := c.firmware.model, c.peer
	if model.FixedPort {
		to = netip.AddrPortFrom(to.Addr(), c.address.Port())
	}
	for _, p := range packets {
		if model.Unnumbered && len(p) >= 8 {
			copy(p[4:], []byte{0, 0, 0, 1})
		}
		if model.OddAcceptance && len(p) == 11 && p[9]>>4 == 4 {
			p[8] = 0xA0
		}
		_, _ = c.out.WriteToUDPAddrPort(p, to) // UDP promises nothing
	}
}

// controller is where requests to any loopback address come from.
var controller = netip.MustParseAddr("127.0.0.1")

func listen(t testing.TB, address netip.AddrPort) *net.UDPConn {
	t.Helper()
	conn, err := net.ListenUDP("udp4", net.UDPAddrFromAddrPort(address))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	return conn
}

func addressOf(conn *net.UDPConn) netip.AddrPort {
	return netip.MustParseAddrPort(conn.LocalAddr().String())
}

// reservePort holds one of the controller's ports so that a driver can share it,
// and no stranger is given it and the camera's replies.
func reservePort(t testing.TB) uint16 {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has more than one loopback address")
	}
	conn := listen(t, netip.AddrPortFrom(controller, 0))
	raw, err := conn.SyscallConn()
	if err == nil {
		var refused error
		err = raw.Control(func(fd uintptr) {
			refused = syscall.SetsockoptInt(int(fd), syscall.SOL_SOCKET, syscall.SO_REUSEADDR, 1)
		})
		err = cmp.Or(err, refused)
	}
	if err != nil {
		t.Fatal(err)
	}
	return addressOf(conn).Port()
}
