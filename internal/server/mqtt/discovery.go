package mqtt

import (
	"maps"
	"strings"

	"example.org/saccade/controller"
)

// anyLabel is the option that lifts Find. Home Assistant would take an empty one for no state.
const anyLabel = "(any)"

// buttons are named so that whoever means to end a pause does not end another's stop.
var buttons = map[controller.CommandKind]string{
	controller.Pause: "Pause", controller.Unpause: "End pause",
	controller.StopRig: "Stop", controller.Resume: "End stop and drive again",
	controller.Home: "Home",
}

type settings = map[string]any

// discovery returns Home Assistant's MQTT discovery messages, by topic. Labels appear
// only as options, and never in a template or a topic.
func discovery(name Name, labels []string) map[string]settings {
	messages, id := map[string]settings{}, "saccade_"+string(name)
	add := func(component, object string, own settings) {
		config := settings{
			"name": strings.ToUpper(object[:1]) + object[1:], "unique_id": id + "_" + object,
			"availability_topic": name.topic(availabilityTopic),
			"device":             settings{"identifiers": []string{id}, "name": "Saccade " + name, "model": "Active-vision controller"},
			"origin":             settings{"name": "Saccade"},
		}
		if _, reads := own["value_template"]; reads {
			config["state_topic"] = name.topic(stateTopic)
		}
		if component == "button" || component == "select" {
			config["command_topic"], config["qos"] = name.topic(commandTopic), atLeastOnce
		}
		maps.Copy(config, own)
		messages["homeassistant/"+component+"/"+id+"/"+object+"/config"] = config
	}
	add("binary_sensor", "target", settings{"device_class": "occupancy", "value_template": "{{ 'OFF' if value_json.label is none else 'ON' }}"})
	for field, unit := range map[string]string{"state": "", "servos": "", "label": "", "confidence": "", "pan": "°", "tilt": "°"} {
		sensor := settings{"value_template": "{{ value_json." + field + " }}"}
		if unit != "" {
			sensor["unit_of_measurement"] = unit
		}
		add("sensor", field, sensor)
	}
	for kind, title := range buttons {
		add("button", string(kind), settings{"name": title, "payload_press": kind})
	}
	add("select", "find", settings{
		"options":          append([]string{anyLabel}, labels...),
		"value_template":   "{{ value_json.find or '" + anyLabel + "' }}",
		"command_template": `{"command": "find", "label": {{ ('' if value == '` + anyLabel + `' else value) | to_json }} }`,
	})
	return messages
}
