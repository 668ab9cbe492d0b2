package webhook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/askhook/askhook/openapi/catalog"
	"github.com/askhook/askhook/openapi/display"
)

// message is an event put into words for a person. Its title, text, options
// and detail are plain text, which each chat format escapes and cuts to size.
type message struct {
	title   string // one line, never empty
	text    string
	options string // the choices, one on each line
	detail  string // a command, a diff or JSON

	waiting  bool // an agent waits for this person
	approval bool
	link     string   // where to answer, if this endpoint may
	choices  []string // the labels that are each a whole answer, unaltered
}

func (m message) linkLabel() string {
	if m.approval {
		return "Review"
	}
	return "Answer"
}

// eventData has the fields of the built-in events that a message shows.
type eventData struct {
	Agent string `json:"agent"`
	Cwd   string `json:"cwd"`
	Host  string `json:"host"`

	Question     string   `json:"question"`
	Choices      []string `json:"choices"`
	Descriptions []string `json:"descriptions"`
	MultiSelect  bool     `json:"multi_select"`
	TerminalOnly bool     `json:"terminal_only"`
	Detail       string   `json:"detail"`
	Status       string   `json:"status"`
	CancelReason string   `json:"cancel_reason"`
	Answer       struct {
		Choices []string `json:"choices"`
		Text    string   `json:"text"`
		By      struct {
			Name string `json:"name"`
		} `json:"by"`
	} `json:"answer"`

	Command       string   `json:"command"`
	ArgsRaw       string   `json:"args_raw"`
	FinalResponse string   `json:"final_response"`
	ChangedPaths  []string `json:"changed_paths"`
	DurationMS    int64    `json:"duration_ms"`
	Outcome       string   `json:"outcome"`
	Reason        string   `json:"reason"`
	EndpointID    string   `json:"endpoint_id"`
}

func messageFor(event Event) message {
	var data eventData
	_ = json.Unmarshal(event.Data, &data) // a field of another type is left out of the message
	var m message
	switch event.Type {
	case "on_clarify":
		m = data.question(" asks", event.AnswerURL)
		m.options = data.options()
	case "on_approval":
		m = data.question(" asks for permission", event.AnswerURL)
		m.approval = true
	case "on_clarify_resolved", "on_approval_resolved":
		m = data.resolution()
	case "pre_command":
		m = message{title: data.who() + " runs /" + data.Command, detail: data.ArgsRaw}
	case "pre_verify":
		m = message{title: data.who() + " is about to finish", text: data.FinalResponse, detail: strings.Join(data.ChangedPaths, "\n")}
	case "on_turn_end":
		m = message{title: data.who() + data.ending(), text: data.FinalResponse, detail: strings.Join(data.ChangedPaths, "\n")}
	case "on_session_start":
		m = message{title: data.who() + " started a session", text: data.Reason}
	case "on_session_end":
		m = message{title: data.who() + " ended a session", text: data.Reason}
	case "endpoint.test":
		m = message{title: "Test from askhook", text: "This endpoint works."}
	case "endpoint.disabled":
		m = message{title: "askhook disabled an endpoint", text: data.EndpointID + ": " + data.Reason}
	default:
		var indented bytes.Buffer
		_ = json.Indent(&indented, event.Data, "", "  ") // what is not JSON is left out too
		m = message{title: cmp.Or(event.Type, "Event"), detail: indented.String()}
	}
	m.title, m.text, m.detail = display.OneLine(m.title), strings.TrimSpace(display.Visible(m.text)), display.Visible(m.detail)
	if strings.TrimSpace(m.detail) == "" {
		m.detail = ""
	}
	return m
}

// who names the agent, its project and its machine, as far as they are known.
func (d eventData) who() string {
	const room = 40
	who := cut(cmp.Or(catalog.Title(d.Agent), "An agent"), room)
	if project := catalog.Project(d.Cwd); project != "" {
		who += " in " + cut(project, room)
	}
	if d.Host != "" {
		who += " on " + cut(d.Host, room)
	}
	return who
}

func (d eventData) question(verb, link string) message {
	m := message{title: d.who() + verb, text: d.Question, detail: d.Detail, waiting: true}
	if d.TerminalOnly {
		m.title += " (answer in its terminal)"
		return m
	}
	m.link = link
	if link != "" && !d.MultiSelect {
		m.choices = d.Choices
	}
	return m
}

// options gives each choice the same room, so that a long one hides no other.
func (d eventData) options() string {
	var lines []string
	if d.MultiSelect && len(d.Choices) > 0 {
		lines = append(lines, "Choose any of:")
	}
	for i, choice := range d.Choices {
		if i < len(d.Descriptions) && d.Descriptions[i] != "" {
			choice += " — " + d.Descriptions[i]
		}
		lines = append(lines, fmt.Sprintf("%d. %s", i+1, cut(display.OneLine(choice), 120)))
	}
	return strings.Join(lines, "\n")
}

func (d eventData) resolution() message {
	question := cut(d.Question, 300)
	switch d.Status {
	case "answered":
		answer := strings.TrimSpace(strings.Join(d.Answer.Choices, ", ") + "\n" + d.Answer.Text)
		title := d.who() + " was answered"
		if d.Answer.By.Name != "" {
			title += " by " + d.Answer.By.Name
		}
		return message{title: title, text: question + "\n→ " + answer}
	case "expired":
		return message{title: d.who() + " got no answer in time", text: question}
	}
	reason := strings.ReplaceAll(cmp.Or(d.CancelReason, "cancelled"), "_", " ")
	return message{title: d.who() + " no longer waits (" + reason + ")", text: question}
}

func (d eventData) ending() string {
	ending := " finished a turn"
	if d.Outcome != "" && d.Outcome != "completed" {
		ending = " ended a turn (" + d.Outcome + ")"
	}
	if took := (time.Duration(d.DurationMS) * time.Millisecond).Round(time.Second); took > 0 {
		ending += " after " + took.String()
	}
	return ending
}
