package visca

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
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

// socket talks to one camera. It knows replies by their address alone, since some
// cameras send them from another port than they listen on.
type socket struct {
	*net.UDPConn
	camera netip.AddrPort
	shared bool // other processes may have its port too
}

// anyPort is what Linux matches with every port.
const anyPort = 0

// openSocket takes a local port, or any for 0. On Linux, processes whose cameras
// all answer to one port share it, and the kernel gives each its own camera's replies.
func openSocket(camera netip.AddrPort, port uint16) (socket, error) {
	local, err := localAddress(camera)
	if err != nil {
		return socket{}, err
	}
	shared := port != 0 && runtime.GOOS == "linux"
	var config net.ListenConfig
	if shared {
		config.Control = func(_, _ string, raw syscall.RawConn) error {
			return control(raw, func(fd int) error { return syscall.SetsockoptInt(fd, syscall.SOL_SOCKET, syscall.SO_REUSEADDR, 1) })
		}
	}
	conn, err := config.ListenPacket(context.Background(), "udp", netip.AddrPortFrom(local, port).String())
	if err != nil {
		return socket{}, err
	}
	s := socket{conn.(*net.UDPConn), camera, shared}
	if err := s.claim(anyPort); err != nil {
		s.Close()
		return socket{}, err
	}
	return s, nil
}

// localAddress returns the one of this computer's that leads to the camera. It sends nothing.
func localAddress(camera netip.AddrPort) (netip.Addr, error) {
	conn, err := net.DialUDP("udp", nil, net.UDPAddrFromAddrPort(camera))
	if err != nil {
		return netip.Addr{}, err
	}
	defer conn.Close()
	return conn.LocalAddr().(*net.UDPAddr).AddrPort().Addr().Unmap(), nil
}

// claim asks for what comes to a shared socket from one of the camera's ports. That
// outranks another socket's claim to anyPort. It connects without telling the net
// package, which would then refuse to send to a port of our choice.
func (s socket) claim(port uint16) error {
	if !s.shared {
		return nil
	}
	raw, err := s.SyscallConn()
	if err != nil {
		return err
	}
	var peer syscall.Sockaddr = &syscall.SockaddrInet6{Port: int(port), Addr: s.camera.Addr().As16()}
	if s.camera.Addr().Is4() {
		peer = &syscall.SockaddrInet4{Port: int(port), Addr: s.camera.Addr().As4()}
	}
	return control(raw, func(fd int) error { return syscall.Connect(fd, peer) })
}

func control(raw syscall.RawConn, do func(fd int) error) error {
	var failed error
	err := raw.Control(func(fd uintptr) { failed = do(int(fd)) })
	return cmp.Or(err, failed)
}

func (s socket) send(packet []byte) error {
	_, err := s.WriteToUDPAddrPort(packet, s.camera)
	return err
}

func (s socket) receive() (reply, error) {
	var packet [64]byte // more than any reply, so a longer packet fails its length check
	n, from, err := s.ReadFromUDPAddrPort(packet[:])
	if err != nil || from.Addr().As16() != s.camera.Addr().As16() {
		return reply{}, err
	}
	return parseReply(packet[:n]), nil
}
