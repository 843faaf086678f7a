package web

import (
	"net"
	"net/http"
	"slices"
	"sync"
)

const (
	// MaxConnections is how many are kept open.
	MaxConnections = 128
	// sendBuffer keeps a slow client from being sent a backlog of seconds.
	sendBuffer = 128 << 10
)

// crowd bounds a server's connections. A newcomer may be bringing a stop command,
// so it is never refused or kept waiting: the longest idle makes way.
type crowd struct {
	mu     sync.Mutex
	guests []guest // in the order of their last change of state
}

type guest struct {
	conn net.Conn
	busy bool
}

func (c *crowd) note(conn net.Conn, state http.ConnState) {
	c.mu.Lock()
	defer c.mu.Unlock()
	at := slices.IndexFunc(c.guests, func(g guest) bool { return g.conn == conn })
	switch {
	case state == http.StateNew:
		_ = conn.(*net.TCPConn).SetWriteBuffer(sendBuffer) // fails only if it has closed
		c.makeWay()
	case at < 0: // it has made way
		return
	default:
		c.guests = slices.Delete(c.guests, at, at+1)
	}
	if state != http.StateClosed && state != http.StateHijacked {
		c.guests = append(c.guests, guest{conn, state == http.StateActive})
	}
}

func (c *crowd) makeWay() {
	if len(c.guests) < MaxConnections {
		return
	}
	at := max(slices.IndexFunc(c.guests, func(g guest) bool { return !g.busy }), 0)
	_ = c.guests[at].conn.Close()
	c.guests = slices.Delete(c.guests, at, at+1)
}
