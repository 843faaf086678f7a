package mqtt

import (
	"crypto/sha256"
	"fmt"
	"os"
	"regexp"
	"strings"
)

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
