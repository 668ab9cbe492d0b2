package hooks

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"
)

// A Directive is a pre_verify hook's reply. A Message that is not blank goes to
// the model and continues the turn. The zero value lets the turn finish.
type Directive struct {
	Message string
}

// ParseDirective reads the reply of a shell hook or of a webhook:
//
//	{"action": "continue", "message": "…"}
//	{"decision": "block", "reason": "…"}
//
// The verb may be in any case, and action is read first. Anything else, blank
// text included, is no directive.
func ParseDirective(reply []byte) Directive {
	fields, _ := parseReply(reply)
	return fields.directive()
}

// replyFields is the JSON object that a hook replied with.
type replyFields map[string]json.RawMessage

// parseReply accepts one JSON object or nothing.
func parseReply(reply []byte) (replyFields, error) {
	reply = bytes.TrimSpace(bytes.TrimPrefix(reply, []byte("\uFEFF")))
	if len(reply) == 0 {
		return nil, nil
	}
	var fields replyFields
	if err := json.Unmarshal(reply, &fields); err != nil {
		return nil, err
	}
	return fields, nil
}

// text returns a field trimmed, or "" if it is not a string.
func (f replyFields) text(name string) string {
	var text string
	_ = json.Unmarshal(f[name], &text)
	return strings.TrimSpace(text)
}

func (f replyFields) verb() string {
	return strings.ToLower(cmp.Or(f.text("action"), f.text("decision")))
}

func (f replyFields) directive() Directive {
	if verb := f.verb(); verb != "continue" && verb != "block" {
		return Directive{}
	}
	return Directive{Message: cmp.Or(f.text("message"), f.text("reason"))}
}
