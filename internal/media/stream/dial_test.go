package stream

import (
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http/httptest"
	"os"
	"strings"
	"syscall"
	"testing"
)

// Loopback is never out of reach, so these are the errors that the net package gives for hosts that are.
func TestAHostOutOfReachHasItsOwnMessage(t *testing.T) {
	for cause, want := range map[error]string{
		os.NewSyscallError("connect", syscall.EHOSTUNREACH): "cannot be reached",
		os.NewSyscallError("connect", syscall.ENETUNREACH):  "cannot be reached",
		os.ErrDeadlineExceeded:                              "cannot be reached",
		&net.DNSError{IsNotFound: true}:                     "no host has that name",
		&net.DNSError{IsTimeout: true}:                      "cannot be looked up",
	} {
		if got := explain(&net.OpError{Op: "dial", Err: cause}, "RTSP"); !strings.Contains(got.Error(), want) {
			t.Errorf("%v is told as %q", cause, got)
		}
	}
}

func TestOnlyALocalHostMaySignItsOwnCertificate(t *testing.T) {
	server := httptest.NewUnstartedServer(nil)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	for host, local := range map[string]bool{
		"192.168.1.5": true, "fe80::1": true, "100.100.1.1": true, "cam": true, "Cam.local": true,
		"example.com": false, "203.0.113.5": false, "2001:db8::1": false, "local.example": false,
	} {
		conn, err := tls.Dial("tcp", server.Listener.Addr().String(), tlsConfig(host))
		if err == nil {
			conn.Close()
		}
		if (err == nil) != local || err != nil && !strings.Contains(explain(err, "HTTPS").Error(), "not trusted") {
			t.Errorf("as %s: %v", host, err)
		}
	}
}
