package hooks

import "github.com/askhook/askhook/openapi"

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
	parsed, _ := openapi.ParseHookReply(reply)
	return Directive{Message: parsed.Directive()}
}
