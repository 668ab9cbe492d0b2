package webhook

import (
	"cmp"
	"errors"
	"net/url"
	"path"
	"slices"
	"strings"
)

const (
	ntfyMessageBytes = 4000 // of 4,096; the rest of the body then fits in its 8,192
	ntfyActions      = 3
	ntfyHighPriority = 4
	ntfyLabelSize    = 60
	// A phone's notification shows about this much above its buttons.
	glanceSize, glanceLines = 400, 8
)

type ntfyMessage struct {
	Topic    string       `json:"topic"`
	Title    string       `json:"title"`
	Message  string       `json:"message"`
	Priority int          `json:"priority,omitempty"`
	Click    string       `json:"click,omitempty"`
	Actions  []ntfyAction `json:"actions,omitempty"`
}

type ntfyAction struct {
	Action  string            `json:"action"`
	Label   string            `json:"label"`
	URL     string            `json:"url"`
	Method  string            `json:"method,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	Body    string            `json:"body,omitempty"`
	Clear   bool              `json:"clear,omitempty"`
}

// ntfyRoot splits a topic's URL, since ntfy takes JSON only at its root.
func ntfyRoot(topicURL *url.URL) (root *url.URL, topic string) {
	root = new(*topicURL)
	root.Path, topic = path.Split(strings.TrimRight(topicURL.Path, "/"))
	root.RawPath = ""
	return root, topic
}

func ntfyBody(topic string, m message) ([]byte, error) {
	if topic == "" {
		return nil, errors.New("the URL names no topic; give one like https://ntfy.sh/TOPIC")
	}
	options := limit{max: ntfyMessageBytes / 2, size: jsonSize}.fit(m.options)
	text := limit{max: ntfyMessageBytes - jsonSize(options), size: jsonSize}.fit(paragraphs(m.text, m.detail))
	body := ntfyMessage{
		Topic:   topic,
		Title:   limit{max: 250, size: jsonSize}.fit(m.title),
		Message: cmp.Or(paragraphs(text, options), m.title), // ntfy shows "triggered" for an empty one
		Click:   m.link,
		Actions: ntfyButtons(m),
	}
	if m.waiting {
		body.Priority = ntfyHighPriority
	}
	return marshal(body)
}

// ntfyButtons offers the choices that fit, and the answer page if any do not
// or there is a button to spare.
func ntfyButtons(m message) []ntfyAction {
	if m.link == "" {
		return nil
	}
	choices, page := m.choices, m.linkLabel()
	shown := paragraphs(m.text, m.detail)
	switch {
	case m.approval && (utf16Size(shown) > glanceSize || strings.Count(shown, "\n") >= glanceLines):
		choices = []string{"Deny"} // Allow stands only beside the whole detail
	case slices.ContainsFunc(choices, func(label string) bool { return utf16Size(visible(label)) > ntfyLabelSize }):
		choices = nil
	case len(choices) > ntfyActions:
		choices, page = choices[:ntfyActions-1], "More…"
	case len(choices) > 0 && !m.approval:
		page = "Other…"
	}

	var buttons []ntfyAction
	for _, choice := range choices {
		buttons = append(buttons, ntfyAction{
			Action:  "http",
			Label:   oneLine(choice),
			URL:     m.link,
			Method:  "POST",
			Headers: map[string]string{"Content-Type": "application/json"},
			Body:    `{"choices":[` + string(appendString(nil, choice)) + `]}`,
			Clear:   true,
		})
	}
	if len(buttons) < ntfyActions {
		buttons = append(buttons, ntfyAction{Action: "view", Label: page, URL: m.link})
	}
	return buttons
}

func paragraphs(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + "\n\n" + second
}

// jsonSize is the bytes that visible text takes inside a JSON string.
func jsonSize(text string) int {
	size := len(text)
	for _, escaped := range []string{`"`, `\`, "\n", "\t"} {
		size += strings.Count(text, escaped)
	}
	return size
}
