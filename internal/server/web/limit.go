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

// connLimit bounds a server's connections. A newcomer may be bringing a stop command,
// so it is never refused or kept waiting: the longest idle makes way.
type connLimit struct {
	mu    sync.Mutex
	conns []openConn // in the order of their last change of state
}

type openConn struct {
	conn net.Conn
	busy bool
}

func (c *connLimit) note(conn net.Conn, state http.ConnState) {
	c.mu.Lock()
	defer c.mu.Unlock()
	at := slices.IndexFunc(c.conns, func(g openConn) bool { return g.conn == conn })
	switch {
	case state == http.StateNew:
		_ = conn.(*net.TCPConn).SetWriteBuffer(sendBuffer) // fails only if it has closed
		c.makeWay()
	case at < 0: // it has made way
		return
	default:
		c.conns = slices.Delete(c.conns, at, at+1)
	}
	if state != http.StateClosed && state != http.StateHijacked {
		c.conns = append(c.conns, openConn{conn, state == http.StateActive})
	}
}

func (c *connLimit) makeWay() {
	if len(c.conns) < MaxConnections {
		return
	}
	at := max(slices.IndexFunc(c.conns, func(g openConn) bool { return !g.busy }), 0)
	_ = c.conns[at].conn.Close()
	c.conns = slices.Delete(c.conns, at, at+1)
}
