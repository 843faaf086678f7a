package web

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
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
func (l *Listener) URL() string { return urlOf(l.address()) }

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
