// Package web serves HTTP safely by default: on loopback unless told otherwise,
// to a bounded number of connections, and behind a guard against other sites.
package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	// Patience is how long a client has to send a request, and to take a reply or
	// one message of a stream.
	Patience = 10 * time.Second

	maxHeaderBytes = 16 << 10
	maxBodyBytes   = 4 << 10
	// farewell is how long replies under way are given once the server ends.
	farewell = 250 * time.Millisecond
)

// Listener is a port that has been taken.
type Listener struct{ net.Listener }

// Listen takes an Address.
func Listen(address string) (*Listener, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another port, or an address of this computer", err)
	}
	return &Listener{listener}, nil
}

func (l *Listener) address() *net.TCPAddr { return l.Addr().(*net.TCPAddr) }

// URL returns where a browser finds the listener.
func (l *Listener) URL() string {
	address := l.address()
	host := address.IP.String()
	if name, err := os.Hostname(); address.IP.IsUnspecified() && err == nil { // no browser can go to "everywhere"
		host = name
	}
	return "http://" + net.JoinHostPort(host, strconv.Itoa(address.Port)) + "/"
}

// Local reports whether only this computer can connect.
func (l *Listener) Local() bool { return l.address().IP.IsLoopback() }

// Serve serves site until ctx ends, which also ends the requests' contexts.
func (l *Listener) Serve(ctx context.Context, site http.Handler) error {
	server := &http.Server{
		Handler: http.MaxBytesHandler(site, maxBodyBytes), MaxHeaderBytes: maxHeaderBytes,
		ReadTimeout: Patience, WriteTimeout: Patience, IdleTimeout: time.Minute,
		ConnState: new(connLimit).note, BaseContext: func(net.Listener) context.Context { return ctx },
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(l.Listener) }()
	select {
	case err := <-failed:
		return errors.Join(err, server.Close())
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), farewell)
	defer cancel()
	_ = server.Shutdown(grace) // whoever is left is cut off
	if err := <-failed; !errors.Is(err, http.ErrServerClosed) {
		return errors.Join(err, server.Close())
	}
	return server.Close()
}

// Address completes PORT, :PORT or HOST:PORT. Only a host that is named opens the
// page to other computers, and an empty address takes any free port.
func Address(given string) (string, error) {
	address := cmp.Or(given, "0")
	if !strings.Contains(address, ":") {
		address = ":" + address
	}
	host, port, err := net.SplitHostPort(address)
	if _, badPort := strconv.ParseUint(port, 10, 16); err != nil || badPort != nil {
		return "", fmt.Errorf("%q must be a port, such as 8080, or a host and port, such as 0.0.0.0:8080", given)
	}
	return net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port), nil
}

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
