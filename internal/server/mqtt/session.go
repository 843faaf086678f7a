package mqtt

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"

	"example.org/saccade/controller"
	"example.org/saccade/internal/events"
	"example.org/saccade/internal/server/monitor"
)

// The last levels of the topics. Events go to their own names.
const (
	availabilityTopic = "availability"
	stateTopic        = "state"
	commandTopic      = "command"
	refusalTopic      = "refusal"
)

const (
	atLeastOnce = 1
	// patience is how long the broker has to connect, or to acknowledge a message.
	patience = 5 * time.Second
	// keepAlive also bounds how long a broken link can delay a command.
	keepAlive  = 5 * time.Second
	farewell   = 500 * time.Millisecond
	maxCommand = 1 << 10
)

// session is one connection.
type session struct {
	*Link
	client   paho.Client
	refusals chan string
	heard    chan struct{} // a message has come on the command topic
	twin     sync.Once
	excused  bool // it has said why it is offline

	state  []byte   // as last published
	labels []string // as last announced
	news   monitor.News
}

// serve connects, and returns why the connection ended.
func (l *Link) serve(run context.Context) error {
	// The connection outlasts the run a little, for the last events.
	ctx, lose := context.WithCancelCause(context.WithoutCancel(run))
	defer lose(nil)
	defer context.AfterFunc(run, func() { time.AfterFunc(farewell, func() { lose(nil) }) })()
	subscription, cancel := l.Monitor.Subscribe()
	defer cancel()
	s := &session{Link: l, refusals: make(chan string, 8), heard: make(chan struct{}, 1)}
	s.client = paho.NewClient(paho.NewClientOptions().AddBroker(l.Broker.String()).
		SetUsername(l.Broker.user).SetPassword(l.Broker.password).SetClientID("saccade"+l.instance).
		SetProtocolVersion(4).SetCleanSession(true).SetAutoReconnect(false).
		SetConnectTimeout(patience).SetWriteTimeout(patience).SetKeepAlive(keepAlive).SetPingTimeout(patience).
		SetWill(l.Name.topic(availabilityTopic), "offline", atLeastOnce, true).
		SetConnectionLostHandler(func(_ paho.Client, err error) { lose(err) }))
	defer s.close()
	if err := wait(ctx, s.client.Connect()); err != nil {
		return err
	}
	if err := s.greet(ctx); err != nil {
		return err
	}
	return s.relay(ctx, run.Done(), subscription)
}

// close says goodbye itself, since a broker drops the will of a client that disconnects.
func (s *session) close() {
	if s.client.IsConnectionOpen() {
		s.client.Publish(s.Name.topic(availabilityTopic), atLeastOnce, true, "offline").WaitTimeout(farewell)
	}
	s.client.Disconnect(uint(farewell.Milliseconds()))
}

func wait(ctx context.Context, token paho.Token) error {
	select {
	case <-token.Done():
		return token.Error()
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(patience):
		return errors.New("the broker does not answer")
	}
}

// publish waits for the broker, so that at most one message is ever held for it.
func (s *session) publish(ctx context.Context, topic string, retained bool, payload []byte) error {
	return wait(ctx, s.client.Publish(topic, atLeastOnce, retained, payload))
}

func (s *session) publishJSON(ctx context.Context, topic string, retained bool, value any) error {
	payload, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return s.publish(ctx, topic, retained, payload)
}

// errRefused is a broker's answer to a subscription that its access rules forbid.
var errRefused = errors.New("the broker refuses the subscription")

func (s *session) subscribe(ctx context.Context, leaf string, handle paho.MessageHandler) error {
	const failure = 0x80 // in SUBACK, which is no error to the client
	topic := s.Name.topic(leaf)
	token := s.client.Subscribe(topic, atLeastOnce, handle)
	if err := wait(ctx, token); err != nil {
		return err
	}
	if token.(*paho.SubscribeToken).Result()[topic] >= failure {
		return fmt.Errorf("%w to %s", errRefused, topic)
	}
	return nil
}

// greet lets a rig that may not hear commands report all the same, but as offline.
func (s *session) greet(ctx context.Context) error {
	if err := s.subscribe(ctx, stateTopic, s.noticeTwin); errors.Is(err, errRefused) {
		s.Log(fmt.Sprintf("%v, so another rig of the same name would not be noticed", err))
	} else if err != nil {
		return err
	}
	if err := s.update(ctx); err != nil {
		return err
	}
	return s.probe(ctx)
}

// probe sends the rig an empty command, since a broker may grant a subscription and drop its messages.
func (s *session) probe(ctx context.Context) error {
	if err := s.subscribe(ctx, commandTopic, s.obey); errors.Is(err, errRefused) {
		return s.stayOffline(ctx, err.Error())
	} else if err != nil {
		return err
	}
	return s.publish(ctx, s.Name.topic(commandTopic), false, nil)
}

// probeAgain follows a probe that has not come back.
func (s *session) probeAgain(ctx context.Context) error {
	if s.Connected() || len(s.heard) > 0 {
		return nil
	}
	if err := s.stayOffline(ctx, "the broker drops a test message to "+s.Name.topic(commandTopic)); err != nil {
		return err
	}
	return s.probe(ctx)
}

// stayOffline says why, once.
func (s *session) stayOffline(ctx context.Context, cause string) error {
	if s.excused {
		return nil
	}
	s.excused = true
	cause += ", so it seems that no command can arrive, not even stop; the rig shows as offline until the broker's access rules let it read and write " + s.Name.topic(commandTopic)
	s.Log(cause)
	if err := s.publish(ctx, s.Name.topic(availabilityTopic), true, []byte("offline")); err != nil {
		return err
	}
	return s.publishRefusal(ctx, cause)
}

// goOnline shows the rig as online, now that it hears commands.
func (s *session) goOnline(ctx context.Context) error {
	if s.Connected() {
		return nil
	}
	if err := s.publish(ctx, s.Name.topic(availabilityTopic), true, []byte("online")); err != nil {
		return err
	}
	s.connected.Store(true)
	s.Log(fmt.Sprintf("reporting to %s as %s", s.Broker, s.Name.topic("#")))
	return nil
}

func (s *session) publishRefusal(ctx context.Context, cause string) error {
	return s.publishJSON(ctx, s.Name.topic(refusalTopic), false, map[string]string{"error": cause})
}

func (s *session) relay(ctx context.Context, ended <-chan struct{}, subscription *monitor.Subscription) (err error) {
	for tick, retry := time.Tick(time.Second), time.Tick(patience); err == nil; {
		select {
		case <-ctx.Done():
			err = context.Cause(ctx)
		case <-ended:
			if len(subscription.Events) == 0 {
				return nil
			}
		case <-tick:
			err = s.update(ctx)
		case <-retry:
			err = s.probeAgain(ctx)
		case <-s.heard:
			err = s.goOnline(ctx)
		case event := <-subscription.Events:
			err = s.report(ctx, event)
		case cause := <-s.refusals:
			s.Log("refused a command: " + cause)
			err = s.publishRefusal(ctx, cause)
		}
	}
	return err
}

func (s *session) report(ctx context.Context, event events.Event) error {
	var leaf string
	switch e := event.(type) {
	case monitor.ModeEvent:
		return s.update(ctx)
	case events.Answer:
		leaf = e.Event
	case events.Sighting:
		leaf = e.Event
	case events.Fault:
		leaf = e.Event
	}
	if leaf == "" || !s.news.Is(event) {
		return nil
	}
	return s.publishJSON(ctx, s.Name.topic(leaf), false, event)
}

// state is the retained summary of a status.
type state struct {
	monitor.Mode
	Servos     monitor.Servos `json:"servos"`
	Label      *string        `json:"label"`
	Confidence *float64       `json:"confidence"`
	Pan        *float64       `json:"pan"`
	Tilt       *float64       `json:"tilt"`
	Instance   string         `json:"instance"`
}

// update publishes the state and the announcement to Home Assistant, if they have changed.
func (s *session) update(ctx context.Context) error {
	status := s.Monitor.Status()
	now := state{Mode: status.Mode, Servos: status.Servos, Instance: s.instance}
	if len(status.Targets) > 0 {
		now.Label, now.Confidence = &status.Targets[0].Label, new(events.Round(status.Targets[0].Confidence, 2))
	}
	if status.Head != nil {
		now.Pan, now.Tilt = new(events.Round(status.Head.Pan, 1)), new(events.Round(status.Head.Tilt, 1))
	}
	if !slices.Equal(status.Labels, s.labels) {
		s.labels = status.Labels
		for topic, config := range discovery(s.Name, status.Labels) {
			if err := s.publishJSON(ctx, topic, true, config); err != nil {
				return err
			}
		}
	}
	payload, err := json.Marshal(now)
	if err != nil || bytes.Equal(payload, s.state) {
		return err
	}
	s.state = payload
	return s.publish(ctx, s.Name.topic(stateTopic), true, payload)
}

// obey runs on the client's goroutine, so a stop does not wait behind what is being published.
func (s *session) obey(_ paho.Client, message paho.Message) {
	select {
	case s.heard <- struct{}{}:
	default:
	}
	var order monitor.Order
	var err error
	switch payload := bytes.TrimSpace(message.Payload()); {
	case len(payload) == 0: // a probe, or it clears a retained message
		return
	case message.Retained():
		err = errors.New("it is retained, and so may be of any age; clear it with an empty retained message")
	case len(payload) > maxCommand:
		err = fmt.Errorf("it is longer than %d bytes", maxCommand)
	case payload[0] == '{':
		err = monitor.Decode(payload, &order)
	default:
		order.Command = controller.CommandKind(payload)
	}
	if err == nil {
		err = s.Monitor.Send(order)
	}
	if err != nil {
		select {
		case s.refusals <- err.Error():
		default: // a flood
		}
	}
}

func (s *session) noticeTwin(_ paho.Client, message paho.Message) {
	var other state
	if !message.Retained() && json.Unmarshal(message.Payload(), &other) == nil && other.Instance != s.instance {
		s.twin.Do(func() {
			s.Log(fmt.Sprintf("another rig is also named %s, and takes the same commands; give each its own --mqtt-name", s.Name))
		})
	}
}
