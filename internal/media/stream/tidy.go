package stream

import (
	"bufio"
	"bytes"
	"context"
	"net"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
)

// Cameras write headers and descriptions that players forgive and the libraries do not.

type dialFunc func(ctx context.Context, network, address string) (net.Conn, error)

func tidying(dial dialFunc) dialFunc {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return &tidyConn{Conn: conn, from: bufio.NewReader(conn)}, nil
	}
}

// tidyConn leaves out of each HTTP reply the header lines that net/http would refuse it for.
type tidyConn struct {
	net.Conn
	from  *bufio.Reader
	asked atomic.Bool // so a reply's head comes next
	head  bytes.Buffer
}

func (c *tidyConn) Write(p []byte) (int, error) {
	c.asked.Store(true)
	return c.Conn.Write(p)
}

func (c *tidyConn) Read(p []byte) (int, error) {
	if c.head.Len() == 0 {
		first, err := c.from.Peek(1) // net/http reads before it has asked
		if err != nil {
			return 0, err
		}
		if !c.asked.Swap(false) || first[0] != 'H' { // through a proxy, TLS passes here too
			return c.from.Read(p)
		}
		if err := c.readHead(); err != nil {
			return 0, err
		}
	}
	return c.head.Read(p)
}

var (
	headerLine  = regexp.MustCompile(`^[\w-]+:[\t -~\x{80}-\x{10ffff}]*$`)
	framingLine = regexp.MustCompile(`(?i)^(content-length|transfer-encoding):`)
	lengthLine  = regexp.MustCompile(`(?i)^content-length:\s*\d{1,18}$`)
	chunkedLine = regexp.MustCompile(`(?i)^transfer-encoding:\s*chunked$`)
	endlessLine = regexp.MustCompile(`(?i)^content-type:\s*multipart/`)
)

func (c *tidyConn) readHead() error {
	const mostLines = 500
	var lines []string
	for len(lines) < mostLines {
		line, _, err := c.from.ReadLine() // the rest of a long one is no header, and is left out
		if err != nil {
			return err
		}
		if len(line) == 0 {
			break
		}
		lines = append(lines, strings.TrimSpace(string(line)))
	}
	framing := slices.IndexFunc(lines, chunkedLine.MatchString)
	if framing < 0 && !slices.ContainsFunc(lines, endlessLine.MatchString) {
		framing = slices.IndexFunc(lines, lengthLine.MatchString)
	}
	for i, line := range lines {
		if i == 0 || i == framing || headerLine.MatchString(line) && !framingLine.MatchString(line) {
			c.head.WriteString(line + "\r\n")
		}
	}
	c.head.WriteString("\r\n")
	return nil
}

// tidySDP leaves out all tracks but the video, if there is one, since a fault in any would refuse the whole.
// Unless withParameters, it leaves out the codecs' parameters too, which most cameras also send in the stream.
func tidySDP(sdp []byte, withParameters bool) (tidy []byte) {
	hasVideo, wanted := bytes.Contains(sdp, []byte("\nm=video")), true
	for line := range bytes.Lines(sdp) {
		if bytes.HasPrefix(line, []byte("m=")) {
			wanted = !hasVideo || bytes.HasPrefix(line, []byte("m=video"))
		}
		if wanted && (withParameters || !bytes.HasPrefix(line, []byte("a=fmtp:"))) {
			tidy = append(tidy, line...)
		}
	}
	return tidy
}
