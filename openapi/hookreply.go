package openapi

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"
)

// A HookReply is what a shell hook prints, or a deciding webhook replies with.
// It has two spellings:
//
//	{"action": "continue", "message": "…"}
//	{"decision": "block", "reason": "…"}
type HookReply struct {
	Verb    string // action, or else decision, in lower case
	Message string // message, or else reason, trimmed
}

// ParseHookReply accepts one JSON object or blank text. A field that is not a
// string counts as missing.
func ParseHookReply(reply []byte) (HookReply, error) {
	reply = bytes.TrimSpace(bytes.TrimPrefix(reply, []byte("\uFEFF")))
	if len(reply) == 0 {
		return HookReply{}, nil
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(reply, &fields); err != nil {
		return HookReply{}, err
	}
	text := func(name string) string {
		var value string
		_ = json.Unmarshal(fields[name], &value)
		return strings.TrimSpace(value)
	}
	return HookReply{
		Verb:    strings.ToLower(cmp.Or(text("action"), text("decision"))),
		Message: cmp.Or(text("message"), text("reason")),
	}, nil
}

// Directive returns the message that continues the agent's turn, or "" if the
// reply lets the turn finish.
func (r HookReply) Directive() string {
	if r.Verb != "continue" && r.Verb != "block" {
		return ""
	}
	return r.Message
}
