package exhibit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"
)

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

// Serve serves site at an Address until ctx ends. It calls ready once the URL answers.
func Serve(ctx context.Context, address string, site http.Handler, ready func(url string)) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return fmt.Errorf("%w; choose another port, or an address of this computer", err)
	}
	server := &http.Server{Handler: site, ReadTimeout: time.Minute, WriteTimeout: time.Minute}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	ready(urlOf(listener.Addr().(*net.TCPAddr)))
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func urlOf(address *net.TCPAddr) string {
	host := address.IP.String()
	if name, err := os.Hostname(); address.IP.IsUnspecified() && err == nil { // no browser can go to "everywhere"
		host = name
	}
	return "http://" + net.JoinHostPort(host, strconv.Itoa(address.Port)) + "/"
}
