// Package mqtt links a rig to a broker: answers and availability go out, and commands
// come in. docs/api.md lists the topics.
package mqtt

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"example.org/saccade/internal/server/monitor"
)

// The waits between attempts to connect double from the first to the last.
const (
	firstRetry = 250 * time.Millisecond
	lastRetry  = 10 * time.Second
)

// Link is a rig's link to a broker.
type Link struct {
	Broker  Broker
	Name    Name
	Monitor *monitor.Monitor
	// Log is told when the link comes and goes, and of commands that are refused.
	Log func(string)

	instance  string // tells this run from any other
	connected atomic.Bool
}

// Connected reports whether the broker is there, and passes commands on.
func (l *Link) Connected() bool { return l.connected.Load() }

// Run keeps the link up until ctx ends. Each connection has a new client and a clean
// session, so nothing is queued either way while the broker is gone.
func (l *Link) Run(ctx context.Context) {
	l.instance = rand.Text()[:12]
	for wait, told := firstRetry, false; ; wait = min(2*wait, lastRetry) {
		err := l.serve(ctx)
		if l.connected.Swap(false) {
			wait, told = firstRetry, false
		}
		if ctx.Err() != nil {
			return
		}
		if !told {
			told = true
			l.Log(fmt.Sprintf("no link to %s (%v); trying again until there is", l.Broker, err))
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
	}
}

// Broker is where to connect, and as whom.
type Broker struct {
	address        url.URL // with no login, so it may be shown
	user, password string
}

var ports = map[string]string{"mqtt": "1883", "tcp": "1883", "mqtts": "8883", "ssl": "8883"}

// ParseBroker reads mqtt://[USER[:PASSWORD]@]HOST[:PORT], or mqtts:// for TLS. The
// given password counts if the URL has none. No error quotes the URL.
func ParseBroker(text, password string) (Broker, error) {
	u, err := url.Parse(text)
	// A password with a bare /, ? or # would end up in the host, and so be shown.
	if err != nil || ports[u.Scheme] == "" || u.Hostname() == "" || strings.Trim(u.Path, "/")+u.RawQuery+u.Fragment != "" {
		return Broker{}, errors.New("must be mqtt://[USER[:PASSWORD]@]HOST[:PORT], or mqtts:// for TLS; percent-encode any /, ?, # or % in the password")
	}
	inURL, _ := u.User.Password()
	return Broker{
		address: url.URL{Scheme: u.Scheme, Host: net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), ports[u.Scheme]))},
		user:    u.User.Username(), password: cmp.Or(inURL, password),
	}, nil
}

func (b Broker) String() string { return b.address.String() }

// Name is a rig's level in the topics. It has only what Home Assistant allows in its own.
type Name string

var foreign = regexp.MustCompile(`[^\w-]+`)

const longestName = 64

// UnmarshalText checks a name.
func (n *Name) UnmarshalText(text []byte) error {
	if len(text) == 0 || len(text) > longestName || foreign.Match(text) {
		return fmt.Errorf("%q must be 1 to %d letters, digits, - or _", text, longestName)
	}
	*n = Name(text)
	return nil
}

// DefaultName returns the host's name with a digest of the machine's identity and of
// what tells the rig from others on it. Every new Pi has the same host name.
func DefaultName(rig string) Name {
	host, _ := os.Hostname()                     // the digest is a name without it
	machine, _ := os.ReadFile("/etc/machine-id") // a Mac has none, but a host name of its own
	digest := sha256.Sum256(fmt.Appendf(nil, "saccade\n%s\n%s\n%s", machine, host, rig))
	host, _, _ = strings.Cut(host, ".")
	return Name(fmt.Sprintf("%.40s-%x", foreign.ReplaceAllString(host, "-"), digest[:3]))
}

func (n Name) topic(leaf string) string { return "saccade/" + string(n) + "/" + leaf }
