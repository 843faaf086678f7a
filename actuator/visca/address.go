package visca

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// DefaultPort is the UDP port of VISCA over IP.
const DefaultPort = 52381

// Address is a camera's host, by name or number, and port.
type Address struct {
	Host string
	Port uint16
}

var hostName = regexp.MustCompile(`^\w[\w.-]*$`)

// ParseAddress reads HOST or HOST:PORT. An IPv6 host goes in brackets.
func ParseAddress(text string) (Address, error) {
	full := text
	if !strings.Contains(text, ":") || strings.HasSuffix(text, "]") {
		full += ":" + strconv.Itoa(DefaultPort)
	}
	host, port, err := net.SplitHostPort(full)
	_, notNumeric := netip.ParseAddr(host)
	if err != nil || (notNumeric != nil && !hostName.MatchString(host)) {
		// Not quoted, since what fails here may be a URL with a password.
		return Address{}, fmt.Errorf("visca: give the camera as HOST or HOST:PORT, such as 192.168.0.100:%d", DefaultPort)
	}
	number, err := strconv.ParseUint(port, 10, 16)
	if err != nil || number == 0 {
		return Address{}, fmt.Errorf("visca: the port must be from 1 to 65535; leave it out for %d", DefaultPort)
	}
	return Address{Host: host, Port: uint16(number)}, nil
}

// String returns HOST:PORT.
func (a Address) String() string { return net.JoinHostPort(a.Host, strconv.Itoa(int(a.Port))) }

// Resolve returns the lowest of the host's addresses, so that every process gets
// the same one. That prefers IPv4, which is all that most cameras have.
func (a Address) Resolve() (netip.AddrPort, error) {
	if ip, err := netip.ParseAddr(a.Host); err == nil {
		return netip.AddrPortFrom(ip.Unmap(), a.Port), nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	ips, err := net.DefaultResolver.LookupNetIP(ctx, "ip", a.Host)
	if err != nil {
		return netip.AddrPort{}, fmt.Errorf("visca: %w; check the camera's name, or give its IP address", err)
	}
	for i := range ips {
		ips[i] = ips[i].Unmap()
	}
	return netip.AddrPortFrom(slices.MinFunc(ips, netip.Addr.Compare), a.Port), nil
}
