package main

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"example.org/saccade/internal/process/child"
	"example.org/saccade/internal/process/must"
	"example.org/saccade/internal/server/monitor"
	"example.org/saccade/internal/train/lesson"
)

// waitLimit is long enough for a busy machine.
const waitLimit = 4 * time.Minute

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > waitLimit {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// transcript is a buffer that one goroutine writes while another reads.
type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (s *transcript) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(p)
}

func (s *transcript) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}

// await waits for a pattern, and returns its groups.
func (s *transcript) await(t testing.TB, pattern string) (groups []string) {
	t.Helper()
	eventually(t, pattern, func() bool {
		groups = regexp.MustCompile(pattern).FindStringSubmatch(s.String())
		return groups != nil
	})
	return groups
}

// process is a program that ends with its test.
type process struct {
	t              testing.TB
	cmd            *exec.Cmd
	stdout, stderr transcript
	wait           func() error
}

func spawn(t testing.TB, cmd *exec.Cmd) *process {
	ended := make(chan error, 1)
	p := &process{t: t, cmd: cmd, wait: sync.OnceValue(func() error { return <-ended })}
	cmd.Stdout, cmd.Stderr = &p.stdout, &p.stderr
	must.Do(t, child.Start(cmd, func(err error) { ended <- err }))
	t.Cleanup(func() {
		if _ = p.end(syscall.SIGKILL); t.Failed() || strings.Contains(p.stderr.String(), "DATA RACE") {
			t.Errorf("%s said:\n%s", filepath.Base(cmd.Path), &p.stderr)
		}
	})
	return p
}

func (p *process) end(signal os.Signal) error {
	_ = p.cmd.Process.Signal(signal) // it may have ended
	return p.wait()
}

func (p *process) says(pattern string) []string {
	p.t.Helper()
	return p.stderr.await(p.t, pattern)
}

// served is the real program with a dashboard, and a folder of settings of its own.
type served struct {
	*process
	url, settings string
}

func startServed(t testing.TB, args ...string) *served {
	return startAs(t, "controller", append([]string{"--listen", "0"}, args...)...)
}

func startAs(t testing.TB, program string, args ...string) *served {
	return startIn(t, t.TempDir(), program, args...)
}

func startIn(t testing.TB, settings, program string, args ...string) *served {
	cmd := exec.Command(program, args...)
	cmd.Env = append(os.Environ(), "SACCADE_HOME="+settings)
	l := &served{process: spawn(t, cmd), settings: settings}
	if strings.Contains(strings.Join(args, " "), "--listen") {
		l.url = "http://127.0.0.1:" + l.says(`dashboard at http://\S+:(\d+)/`)[1]
	}
	return l
}

// open sends a request such as "POST /api/stop", with headers such as "Origin: null".
func (l *served) open(line, body string, headers ...string) *http.Response {
	method, path, _ := strings.Cut(line, " ")
	request := must.Get(http.NewRequestWithContext(l.t.Context(), method, l.url+path, strings.NewReader(body)))
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	request.Host = request.Header.Get("Host")
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		l.t.Fatal(err)
	}
	return reply
}

// expect returns the body of a reply that must have a code.
func (l *served) expect(code int, line, body string, headers ...string) string {
	l.t.Helper()
	reply := l.open(line, body, headers...)
	defer reply.Body.Close()
	text := string(must.Get(io.ReadAll(reply.Body)))
	if reply.StatusCode != code {
		l.t.Fatalf("%s %.80s %q gave %d, want %d: %.200s", line, body, headers, reply.StatusCode, code, text)
	}
	return text
}

func decoded[T any](text string) (value T) {
	must.Get(0, json.Unmarshal([]byte(text), &value))
	return value
}

type servedStatus struct {
	monitor.Status
	Lesson  lesson.Status
	Display struct{ Contrast, Eccentricity float64 }
}

// until returns the first status for which something holds.
func (l *served) until(what string, holds func(servedStatus) bool) (s servedStatus) {
	l.t.Helper()
	eventually(l.t, what, func() bool {
		s = l.status()
		return holds(s)
	})
	return s
}

func (l *served) status() servedStatus {
	l.t.Helper()
	return decoded[servedStatus](l.expect(http.StatusOK, "GET /api/status", ""))
}

func (l *served) reaches(state string) {
	l.t.Helper()
	l.until(state, func(s servedStatus) bool { return string(s.State) == state })
}

// healthy waits for the first frame.
func (l *served) healthy() {
	l.t.Helper()
	eventually(l.t, "health", func() bool {
		reply := l.open("GET /healthz", "")
		return reply.Body.Close() == nil && reply.StatusCode == http.StatusOK
	})
}

// runsOn waits for so many more frames.
func (l *served) runsOn(frames uint64) servedStatus {
	l.t.Helper()
	from := l.status().Frame
	return l.until("more frames", func(s servedStatus) bool { return s.Frame >= from+frames })
}

// metrics returns one scrape, by name without the prefix.
func (l *served) metrics() map[string]float64 {
	l.t.Helper()
	values := map[string]float64{}
	for _, m := range regexp.MustCompile(`(?m)^saccade_(.*) (\S+)$`).FindAllStringSubmatch(l.expect(http.StatusOK, "GET /metrics", ""), -1) {
		values[m[1]] = must.Get(strconv.ParseFloat(m[2], 64))
	}
	return values
}

func (l *served) obeys(command string, times float64) {
	l.t.Helper()
	eventually(l.t, command, func() bool { return l.metrics()[`commands_total{command="`+command+`"}`] == times })
}
