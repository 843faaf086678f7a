// Package web serves HTTP safely by default: on loopback unless told otherwise,
// to a bounded number of connections, and behind a guard against other sites.
package web

import (
	"cmp"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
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

func urlOf(address *net.TCPAddr) string {
	host := address.IP.String()
	if name, err := os.Hostname(); address.IP.IsUnspecified() && err == nil { // no browser can go to "everywhere"
		host = name
	}
	return "http://" + net.JoinHostPort(host, strconv.Itoa(address.Port)) + "/"
}
