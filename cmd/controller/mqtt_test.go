package main

import (
	"cmp"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"

	"example.org/saccade/internal/process/must"
)

const brokerPassword = "s3cret/word"

// broker is a real one on loopback, which wants a password.
type broker struct {
	*process
	t                 testing.TB
	address, settings string
	login             string // as in a URL, with its @
}

// newBroker returns one that is not yet running.
func newBroker(t testing.TB) *broker {
	free := must.Get(net.Listen("tcp", "127.0.0.1:0"))
	defer free.Close()
	dir := t.TempDir()
	b, users := &broker{t: t, address: free.Addr().String(), settings: filepath.Join(dir, "mosquitto.conf")}, filepath.Join(dir, "users")
	b.login = "rig:" + strings.ReplaceAll(brokerPassword, "/", "%2F") + "@"
	must.Get(0, exec.Command("mosquitto_passwd", "-c", "-b", users, "rig", brokerPassword).Run())
	b.configure("password_file " + users)
	return b
}

func (b *broker) configure(lines ...string) {
	// As root it would otherwise change to a user who cannot read the folder.
	lines = append([]string{"user root", "listener " + strings.TrimPrefix(b.address, "127.0.0.1:") + " 127.0.0.1"}, lines...)
	must.Get(0, os.WriteFile(b.settings, []byte(strings.Join(lines, "\n")+"\n"), 0o600))
}

func (b *broker) url() string { return "mqtt://" + b.login + b.address }

func (b *broker) start() {
	onPath, _ := exec.LookPath("mosquitto") // Debian leaves it off a user's path
	b.process = spawn(b.t, exec.Command(cmp.Or(onPath, "/usr/sbin/mosquitto"), "-c", b.settings))
	b.says("running")
}

// subscriber hears every topic.
type subscriber struct {
	t      testing.TB
	client paho.Client
	heard  transcript // a line of topic and payload for each message
}

func (b *broker) subscribe() *subscriber {
	s := &subscriber{t: b.t, client: paho.NewClient(paho.NewClientOptions().AddBroker(b.url()).SetAutoReconnect(false))}
	s.await(s.client.Connect())
	b.t.Cleanup(func() { s.client.Disconnect(0) })
	s.await(s.client.Subscribe("#", 1, func(_ paho.Client, m paho.Message) { fmt.Fprintf(&s.heard, "%s %s\n", m.Topic(), m.Payload()) }))
	return s
}

func (s *subscriber) await(token paho.Token) {
	if !token.WaitTimeout(time.Minute) || token.Error() != nil {
		s.t.Fatalf("the broker gave %v", token.Error())
	}
}

func (s *subscriber) publish(topic, payload string, retained bool) {
	s.await(s.client.Publish(topic, 1, retained, payload))
}

func (s *subscriber) hears(pattern string) (groups []string) {
	s.t.Helper()
	return s.heard.await(s.t, "(?m)^"+pattern)
}

func TestMQTT(t *testing.T) {
	t.Parallel()
	b := newBroker(t)
	rig := startServed(t, "--synthetic", "--mqtt", b.url(), "--mqtt-name", "left")
	rig.says("no link to mqtt://" + b.address)
	rig.healthy()
	rig.expect(http.StatusOK, "POST /api/pause", "")

	// Neither a retained command nor one from before the connection is obeyed.
	must.Get(0, rig.cmd.Process.Signal(syscall.SIGSTOP))
	b.start()
	home := b.subscribe()
	home.publish("saccade/left/command", "resume", true)
	home.publish("saccade/left/command", "resume", false)
	must.Get(0, rig.cmd.Process.Signal(syscall.SIGCONT))
	home.hears(`saccade/left/refusal .*it is retained`)
	home.hears(`saccade/left/availability online`)
	home.hears(`saccade/left/state {"state":"paused","pack":"clutter"`)
	home.publish("saccade/left/command", "", true)
	home.publish("saccade/left/command", `{"command": "find", "label": "#"}`, false)
	home.hears(`saccade/left/refusal .*has no label`)
	if state := rig.status().State; state != "paused" {
		t.Errorf("the rig is %s", state)
	}

	home.press("End stop and drive again")
	home.hears(`saccade/left/answer {"event":"answer".*"found":true`)
	home.hears(`homeassistant/select/saccade_left/find/config .*"options":\["\(any\)","0",`)
	home.publish("saccade/left/command", `{"command": "find", "label": "7"}`, false)
	home.hears(`saccade/left/state .*"find":"7"`)

	_ = b.end(syscall.SIGKILL)
	b.start()
	home = b.subscribe()
	home.hears(`saccade/left/availability online`)
	home.hears(`homeassistant/binary_sensor/saccade_left/target/config`)
	home.publish("saccade/left/command", "stop", false)
	rig.reaches("stopped")

	if shown := rig.stderr.String() + home.heard.String() + rig.expect(http.StatusOK, "GET /metrics", ""); strings.Contains(shown, "s3cret") {
		t.Errorf("the password shows in %s", shown)
	}
	_ = rig.end(syscall.SIGKILL)
	home.hears(`saccade/left/availability offline`)
}

func TestManyRigsShareABroker(t *testing.T) {
	t.Parallel()
	b := newBroker(t)
	b.start()
	home := b.subscribe()
	start := func(args ...string) (*served, string) {
		rig := startAs(t, "controller", append(args, "--synthetic", "--mqtt", b.url())...)
		return rig, rig.says(`reporting to \S+ as (\S+)/#`)[1]
	}
	first, topic := start()
	second, otherTopic := start("--seed", "2")
	home.publish(topic+"/command", "stop", false)
	home.hears(topic + `/state {"state":"stopped"`)
	must.Do(t, second.end(os.Interrupt))
	home.hears(otherTopic + "/availability offline")
	if heard := home.heard.String(); regexp.MustCompile(otherTopic + `/state {"state":"stopped"|` + topic + "/availability offline").MatchString(heard) {
		t.Errorf("the rigs clash:\n%s", heard)
	}
	start()
	first.says("another rig is also named")

	startAs(t, "controller", "--synthetic", "--mqtt", "mqtt://rig:wrong@"+b.address).says("no link to .*not Authori")
}

// press is Home Assistant's part: it presses a button that the rig named left has announced.
func (s *subscriber) press(name string) {
	s.t.Helper()
	button := decoded[map[string]any](s.hears(`homeassistant/button/saccade_left/\w+/config (.*"name":"` + name + `".*)`)[1])
	s.publish(button["command_topic"].(string), button["payload_press"].(string), false)
}

func TestHomeAssistantEndsAPauseWithoutUndoingAStop(t *testing.T) {
	t.Parallel()
	b := newBroker(t)
	b.start()
	home, rig := b.subscribe(), startServed(t, "--sim", "--mqtt", b.url(), "--mqtt-name", "left")
	home.hears(`saccade/left/state .*"servos":"driven"`)
	home.press("Pause")
	rig.reaches("paused")
	home.press("End pause")
	rig.obeys("unpause", 1)
	home.press("Stop")
	home.hears(`saccade/left/state {"state":"stopped".*"servos":"released"`)
	home.press("End pause")
	home.hears(`saccade/left/refusal `)
	if state := rig.status().State; state != "stopped" {
		t.Errorf("the rig is %s", state)
	}
}

// isOffline checks that a rig which cannot hear commands says why, and still sends its answers.
func isOffline(t *testing.T, home *subscriber, rig *served, logged, refusal string) {
	t.Helper()
	if shown := home.hears(`saccade/left/availability (\w+)`)[1]; shown != "offline" {
		t.Fatalf("the rig is %s", shown)
	}
	rig.says(logged)
	home.hears(`saccade/left/refusal .*` + refusal)
	home.hears(`saccade/left/answer `)
	if rig.metrics()["mqtt_connected"] != 0 {
		t.Error("the metrics show a link")
	}
}

// Mosquitto's plugin for access rules refuses in SUBACK, as its acl_file does not.
func TestARigThatMayNotHearCommandsIsNotOnline(t *testing.T) {
	t.Parallel()
	plugins := slices.Concat(must.Get(filepath.Glob("/usr/lib/*/mosquitto_dynamic_security.so")), must.Get(filepath.Glob("/*/*/lib/mosquitto_dynamic_security.so")))
	if len(plugins) == 0 {
		t.Fatal("mosquitto's dynamic security plugin is missing")
	}
	b, rules := newBroker(t), filepath.Join(t.TempDir(), "rules.json")
	must.Get(0, os.WriteFile(rules, []byte(`{
		"defaultACLAccess": {"publishClientSend": true, "publishClientReceive": true, "subscribe": false},
		"clients": [], "anonymousGroup": "all", "groups": [{"groupname": "all", "roles": [{"rolename": "all"}]}],
		"roles": [{"rolename": "all", "acls": [
			{"acltype": "subscribeLiteral", "topic": "#", "allow": true},
			{"acltype": "publishClientSend", "topic": "$CONTROL/#", "allow": true}]}]}`), 0o600))
	b.login = ""
	b.configure("allow_anonymous true", "plugin "+plugins[0], "plugin_opt_config_file "+rules)
	b.start()
	home, rig := b.subscribe(), startServed(t, "--synthetic", "--mqtt", b.url(), "--mqtt-name", "left")
	isOffline(t, home, rig, "refuses the subscription to saccade/left/command", "refuses the subscription")

	home.publish("$CONTROL/dynamic-security/v1", `{"commands": [{"command": "setDefaultACLAccess", "acls": [{"acltype": "subscribe", "allow": true}]}]}`, false)
	home.hears(`saccade/left/availability online`)
	home.press("Stop")
	rig.reaches("stopped")
}

// Mosquitto's acl_file grants every subscription, and then drops what the user may not read.
func TestARigWhoseCommandsAreDroppedIsNotOnline(t *testing.T) {
	t.Parallel()
	b, rules := newBroker(t), filepath.Join(t.TempDir(), "acl")
	const writeOnly = "topic readwrite #\nuser porch\ntopic write saccade/#\ntopic write homeassistant/#\n"
	must.Get(0, os.WriteFile(rules, []byte(writeOnly), 0o600))
	b.login = ""
	b.configure("allow_anonymous true", "acl_file "+rules)
	b.start()
	home, rig := b.subscribe(), startServed(t, "--synthetic", "--mqtt", "mqtt://porch@"+b.address, "--mqtt-name", "left")
	isOffline(t, home, rig, "read and write saccade/left/command", "not even stop")

	must.Get(0, os.WriteFile(rules, []byte(writeOnly+"topic read saccade/left/command\n"), 0o600))
	must.Get(0, b.cmd.Process.Signal(syscall.SIGHUP))
	home.hears(`saccade/left/availability online`)
	home.press("Stop")
	rig.reaches("stopped")
}
