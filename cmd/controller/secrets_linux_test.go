package main

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"example.org/saccade/internal/native/ort"
	"example.org/saccade/internal/process/must"
	"example.org/saccade/internal/server/mqtt"
)

// secretCamera returns the URL of a camera that wants it whole, and how that is shown.
func secretCamera(t *testing.T) (url, shown string) {
	const query = "user=a&p=s3cret&channel=2&pwd=Admin@s3cret"
	picture := must.Get(os.ReadFile("testdata/pictures/seven/plain.png"))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.RawQuery != query {
			w.WriteHeader(http.StatusForbidden)
		}
		_, _ = w.Write(picture)
	}))
	t.Cleanup(server.Close)
	return server.URL + "/v?" + query, server.URL + "/v?channel=2"
}

func commandLineOf(p *process) string {
	return string(must.Get(os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", p.cmd.Process.Pid))))
}

func TestALiveRunShowsNoPassword(t *testing.T) {
	t.Parallel()
	url, name := secretCamera(t)
	b, recording := newBroker(t), filepath.Join(t.TempDir(), "run")
	b.start()
	home, rig := b.subscribe(), startServed(t, "--camera", url, "--mqtt="+b.url(), "--record", recording, "--json")
	home.hears("saccade/" + string(mqtt.DefaultName(url)) + "/answer ")
	if source := rig.status().Source; source != name {
		t.Errorf("the source is %s, want %s", source, name)
	}
	shown := map[string]string{"ps": commandLineOf(rig.process), "the metrics": rig.expect(http.StatusOK, "GET /metrics", "")}
	must.Get(0, rig.end(os.Interrupt))
	shown["stdout"], shown["stderr"], shown["MQTT"] = rig.stdout.String(), rig.stderr.String(), home.heard.String()
	shown["doctor"] = string(must.Get(exec.Command("controller", "doctor", "--camera", url).CombinedOutput()))
	must.Get(0, filepath.WalkDir(recording, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			shown[path] = string(must.Get(os.ReadFile(path)))
		}
		return err
	}))
	// An older recording names its source with more than is harmless.
	header := filepath.Join(recording, "recording.json")
	must.Get(0, os.WriteFile(header, []byte(strings.Replace(shown[header], name, url, 1)), 0o600))
	shown["a replay"] = string(must.Get(exec.Command("controller", "replay", "--json", recording).CombinedOutput()))
	for place, text := range shown {
		if strings.Contains(text, "s3cret") {
			t.Errorf("a password shows in %s: %.300q", place, text)
		}
	}
}

// startService runs the service's script as systemd would, with these lines of service.conf.
// It also returns a file with the arguments that the script gave the program.
func startService(t *testing.T, settings ...string) (_ *process, arguments string) {
	prefix := t.TempDir()
	script, arguments := filepath.Join(prefix, "service"), filepath.Join(prefix, "arguments")
	must.Get(0, os.WriteFile(script, []byte(strings.ReplaceAll(string(must.Get(os.ReadFile("../../scripts/packaging/service"))),
		"exec \"$controller\"", "spy")), 0o600))
	// In a folder where a core dump would land, if one is allowed.
	cmd := exec.Command("sh", "-c", `spy() { echo "$@" >arguments; exec controller "$@"; }; ulimit -c "$(ulimit -Hc)"; . ./service`, "sh", "run")
	cmd.Dir = prefix
	cmd.Env = append(os.Environ(), "RUNTIME_DIRECTORY="+prefix, "SACCADE_HOME="+prefix, "ACTUATOR=none", "CONFIG="+must.Get(filepath.Abs("../../internal/rig/config/saccade.toml")))
	cmd.Env = append(cmd.Env, settings...)
	return spawn(t, cmd), arguments
}

func TestTheServicePutsNoPasswordOnACommandLine(t *testing.T) {
	t.Parallel()
	url, _ := secretCamera(t)
	b := newBroker(t)
	b.start()
	for _, options := range []string{"--mqtt " + b.url() + " --listen 0", "--listen 0 --mqtt=" + b.url()} {
		service, arguments := startService(t, "CAMERA="+url, "OPTIONS="+options)
		service.says("dashboard at")
		service.says("reporting to .* as saccade/" + string(mqtt.DefaultName(url)))
		service.stdout.await(t, "7 at")
		if given := string(must.Get(os.ReadFile(arguments))); strings.Contains(given, "s3cret") {
			t.Errorf("the program was given %s", given)
		}
		must.Get(0, service.end(syscall.SIGTERM))
	}
}

func TestTheServiceStartsAgainAfterACrashButNotAfterAWrongCall(t *testing.T) {
	t.Parallel()
	unit := must.Get(os.ReadFile("../../scripts/packaging/saccade.service"))
	final := string(regexp.MustCompile(`(?m)^RestartPreventExitStatus=(.*)`).FindSubmatch(unit)[1])
	url, _ := secretCamera(t)

	wrong, _ := startService(t, "CAMERA="+url, "OPTIONS=--nonsense")
	if err := wrong.wait(); final != "2" || strconv.Itoa(wrong.cmd.ProcessState.ExitCode()) != final {
		t.Errorf("a wrong call ends with %v, and the unit stops at %s", err, final)
	}

	crashed, _ := startService(t, "CAMERA="+url)
	crashed.stdout.await(t, "7 at")
	err := crashed.end(syscall.SIGSEGV)
	if status := crashed.cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signal() != syscall.SIGABRT || status.CoreDump() {
		t.Errorf("a crash ends with %v", err)
	}
}

// ONNX Runtime reports to its makers unless it is told not to, whatever the user's environment says.
func TestARunOpensNoConnectionAndLeavesNoIdentifier(t *testing.T) {
	t.Parallel()
	home, calls := t.TempDir(), filepath.Join(t.TempDir(), "calls")
	// Every socket is refused as well as noted, so that not even a failing run reaches the network.
	cmd := exec.Command("strace", "-f", "-o", calls, "-e", "trace=socket,openat", "-e", "inject=socket:error=EACCES",
		"controller", "search", "testdata/card.mp4", "testdata/pictures/seven/plain.png")
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "TMPDIR=" + home, "SACCADE_ONNXRUNTIME=" + ort.Library(), "ORT_DISABLE_TELEMETRY=0"}
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "plain.png: 7 at") {
		t.Fatalf("%v: %s", err, out)
	}
	trace := must.Get(os.ReadFile(calls))
	if !strings.Contains(string(trace), ort.Library()) {
		t.Fatal("the trace does not show the runtime being loaded")
	}
	if found := regexp.MustCompile(`(?m)^.*(socket\(AF_INET|O_CREAT).*$`).FindAll(trace, 5); found != nil {
		t.Errorf("the run made %s", found)
	}
	if left := must.Get(os.ReadDir(home)); len(left) > 0 {
		t.Errorf("the run left %v", left)
	}
}
