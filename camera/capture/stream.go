package capture

import (
	"errors"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"example.org/saccade/internal/opencv"
)

func (o Opts) connectStream(url string, patience time.Duration) (link, error) {
	scheme, rest, _ := strings.Cut(url, "://")
	scheme = strings.ToLower(scheme)
	if !slices.Contains([]string{"rtsp", "http", "https"}, scheme) {
		return nil, errors.New("this kind of URL is not supported; use rtsp://, http:// or https://")
	}
	// FFmpeg's own time-out only frees a call that was given up on, so it comes later.
	capture, err := opencv.OpenVideo(scheme+"://"+rest, patience+time.Second)
	if err != nil {
		return nil, errors.New("no video stream answers there; check the address, the user name and the password")
	}
	capture.Grey = o.Grey
	return &feed{Capture: capture, orientation: orientationOf(capture)}, nil
}

// Patterns, not url.Parse: a password with a bare /, # or @ must not show either.
var (
	anyLogin      = regexp.MustCompile(`(?s)^.*:.*@`)
	loginPassword = regexp.MustCompile(`(?s)(://[^:/]*):.*@`)
	queryPassword = regexp.MustCompile(`(?i)((?:pass|pwd|pw|pas|passwd|password|secret|token|key|auth)=)[^&]*`)
)

// isURL counts one with a login and a mistyped scheme, which as a missing file
// would be named in full.
func isURL(source string) bool {
	_, err := os.Stat(source)
	return strings.Contains(source, "://") || err != nil && anyLogin.MatchString(source)
}

func withoutPasswords(url string) string {
	if !strings.Contains(url, "://") {
		url = anyLogin.ReplaceAllString(url, "")
	}
	return queryPassword.ReplaceAllString(loginPassword.ReplaceAllString(url, "$1@"), "$1")
}
