package webhook

import (
	"cmp"
	"errors"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/askhook/askhook/openapi/display"
)

const (
	ntfyMessageBytes = 4000 // of 4,096; the rest of the body then fits in its 8,192
	ntfyActions      = 3
	ntfyHighPriority = 4
	ntfyLabelSize    = 60
	// A phone's notification shows about this much above its buttons.
	ntfyShownSize, ntfyShownLines = 400, 8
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
	options := display.Cut(m.options, ntfyMessageBytes/2, jsonBytes, ellipsis)
	text := display.Cut(paragraphs(m.text, m.detail), ntfyMessageBytes-display.Size(options, jsonBytes), jsonBytes, ellipsis)
	body := ntfyMessage{
		Topic:   topic,
		Title:   display.Cut(m.title, 250, jsonBytes, ellipsis),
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
	case m.approval && (utf16Size(shown) > ntfyShownSize || strings.Count(shown, "\n") >= ntfyShownLines):
		choices = []string{"Deny"} // Allow is offered only where the whole request is shown.
	case slices.ContainsFunc(choices, func(label string) bool { return utf16Size(display.Visible(label)) > ntfyLabelSize }):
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
			Label:   display.OneLine(choice),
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

// jsonBytes is the bytes that a character of [display.Visible] text takes inside a JSON string.
func jsonBytes(r rune) int {
	if strings.ContainsRune("\"\\\n\t", r) {
		return 2
	}
	return utf8.RuneLen(r)
}
