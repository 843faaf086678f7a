package viscatest

import (
	"cmp"
	"net"
	"net/netip"
	"runtime"
	"syscall"
	"testing"
)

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
