package capture

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"example.org/saccade/camera"
	"example.org/saccade/internal/opencv"
)

func openStream(ctx context.Context, url string, d deadlines) (camera.Source, error) {
	scheme, rest, _ := strings.Cut(url, "://")
	scheme = strings.ToLower(scheme)
	if !slices.Contains([]string{"rtsp", "http", "https"}, scheme) {
		return nil, errors.New("this kind of URL is not supported; use rtsp://, http:// or https://")
	}
	return openLive(ctx, d, func() (*opencv.Capture, error) {
		// FFmpeg's own time-out only frees a call that was given up on, so it comes later.
		capture, err := opencv.OpenVideo(scheme+"://"+rest, max(d.open, d.frame)+time.Second)
		if err != nil {
			return nil, errors.New("no video stream answers there; check the address, the user name and the password")
		}
		return capture, nil
	})
}

// Patterns, not url.Parse: a password with a bare /, # or @ must not show either.
var (
	loginPassword = regexp.MustCompile(`(?s)(://[^:/]*):.*@`)
	queryPassword = regexp.MustCompile(`(?i)((?:pass|pwd|pw|pas|passwd|password|secret|token|key|auth)=)[^&]*`)
)

func withoutPasswords(url string) string {
	return queryPassword.ReplaceAllString(loginPassword.ReplaceAllString(url, "$1@"), "$1")
}
