package mqtt

import (
	"cmp"
	"errors"
	"net"
	"net/url"
	"strings"
)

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
