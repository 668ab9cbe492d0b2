package mcp

import (
	"cmp"
	"encoding/json"

	mcpgo "github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

const instructions = `The user may be away from this terminal. When you are blocked on something that only they can decide, ` +
	`call the clarify tool: it reaches them on their desktop or phone, and returns their answer. ` +
	`While its status is "pending", keep calling clarify_wait. Silence is never an answer.`

const clarifyDescription = `Ask the user one question and wait for the answer. It reaches them as a notification, even when they are not watching this session.

Ask when the request can be read in ways that lead to different work, when a choice rests on their preference or on facts that you cannot find, or before a step that is costly or hard to undo.
Do not ask what the files or your tools can tell you, about small things with a sensible default, to report progress, or for passwords and keys.

They see only your question, not this conversation, so make it stand alone. Put the options in "choices", not in the question, with the one you recommend first. They can always type their own answer, so add no "Other".

Only the status "answered" is an answer, found in "user_response". On "pending", call clarify_wait with the id, and do not ask again. On "expired" or "cancelled", do not guess: stop and say what you need.`

const waitDescription = `Keep waiting for the answer to a question that clarify returned as "pending". People often take minutes, so call it again for as long as the status stays "pending". It does not notify the user again.`

const clarifySchema = `{
  "type": "object",
  "properties": {
    "question": {"type": "string", "description": "One question, in plain text, with the context needed to answer it."},
    "choices": {
      "type": "array",
      "description": "Up to four short options. Leave it out for an open question.",
      "items": {"anyOf": [
        {"type": "string"},
        {"type": "object", "properties": {"label": {"type": "string"}, "description": {"type": "string"}}}
      ]}
    },
    "multi_select": {"type": "boolean", "description": "Lets the user pick several choices."}
  },
  "required": ["question"]
}`

const waitSchema = `{
  "type": "object",
  "properties": {"id": {"type": "string", "description": "The id in the latest pending result."}},
  "required": ["id"]
}`

const resultSchema = `{
  "type": "object",
  "properties": {
    "id": {"type": "string"},
    "question": {"type": "string"},
    "choices_offered": {"anyOf": [{"type": "array", "items": {"type": "string"}}, {"type": "null"}]},
    "status": {"type": "string", "description": "answered, pending, expired or cancelled"},
    "user_response": {
      "description": "A list for multi-select. Null unless the status is answered.",
      "anyOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}, {"type": "null"}]
    },
    "next_step": {"type": "string", "description": "What to do, when there is no answer."}
  },
  "required": ["id", "question", "choices_offered", "status", "user_response"]
}`

func (t *tools) server() *server.MCPServer {
	s := server.NewMCPServer("askhook", cmp.Or(t.Version, "dev"),
		server.WithInstructions(instructions), server.WithToolCapabilities(false), server.WithRecovery())
	s.AddTool(describe("clarify", "Ask the user", clarifyDescription, clarifySchema), t.clarify)
	s.AddTool(describe("clarify_wait", "Wait for the user's answer", waitDescription, waitSchema), t.clarifyWait)
	return s
}

// describe marks a tool read-only, so that a client does not ask for permission before each question.
func describe(name, title, description, schema string) mcpgo.Tool {
	return mcpgo.Tool{
		Name: name, Title: title, Description: description,
		RawInputSchema: json.RawMessage(schema), RawOutputSchema: json.RawMessage(resultSchema),
		Annotations: mcpgo.ToolAnnotation{Title: title, ReadOnlyHint: new(true), DestructiveHint: new(false), OpenWorldHint: new(false)},
	}
}
