package model

import (
	"cmp"
	"encoding/json"
	"slices"
)

// The roles of a message.
const (
	User      = "user"
	Assistant = "assistant"
	Tool      = "tool"
)

// historyBudget is in bytes, and is about 100,000 tokens.
const historyBudget = 400 << 10

// A Message is one entry of a conversation. Transcripts store this shape.
type Message struct {
	Role      string    `json:"role"`
	Content   string    `json:"content"`
	Calls     []Call    `json:"tool_calls,omitempty"`
	CallID    string    `json:"tool_call_id,omitempty"`
	Reasoning Reasoning `json:"reasoning,omitzero"`
}

// A Call is the model's request to run a tool. Arguments may be broken JSON.
type Call struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

// A Spec offers a tool to the model.
type Spec struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Schema      json.RawMessage `json:"parameters"`
}

// repairHistory returns a history that the strictest server accepts, whatever a stopped
// turn or a crash left behind: roles alternate, each call has arguments that
// parse and exactly one result, and no message is empty.
func repairHistory(history []Message) []Message {
	var (
		repaired []Message
		open     []Call // those that have no result yet
	)
	for _, m := range history {
		if m.Role == Tool {
			if i := slices.IndexFunc(open, func(c Call) bool { return c.ID == m.CallID }); i >= 0 {
				open, m.Content = slices.Delete(open, i, i+1), cmp.Or(m.Content, "(no output)")
				repaired = append(repaired, m)
			}
			continue
		}
		for _, call := range open {
			repaired = append(repaired, Message{Role: Tool, CallID: call.ID, Content: "The turn ended before this call finished."})
		}
		last := Assistant
		if len(repaired) > 0 {
			last = repaired[len(repaired)-1].Role
		}
		switch {
		case m.Role == User && last != Assistant:
			repaired = append(repaired, Message{Role: Assistant, Content: "(The turn ended before I replied.)"})
		case m.Role == Assistant && last == Assistant:
			repaired = append(repaired, Message{Role: User, Content: "(Go on.)"})
		}
		if m.Content == "" && len(m.Calls) == 0 {
			m.Content = "(empty)"
		}
		m.Calls = withValidArguments(m.Calls)
		repaired, open = append(repaired, m), slices.Clone(m.Calls)
	}
	return repaired
}

func withValidArguments(calls []Call) []Call {
	calls = slices.Clone(calls)
	for i, call := range calls {
		var object map[string]json.RawMessage
		if json.Unmarshal([]byte(call.Arguments), &object) != nil || object == nil {
			calls[i].Arguments = "{}"
		}
	}
	return calls
}

// dropOldOutput drops the output of the tool calls that lie more than budget bytes
// back. What people and the model said always stays, as do short results, such
// as answers.
func dropOldOutput(history []Message, budget int) {
	const short = 1 << 10
	for i, m := range slices.Backward(history) {
		if budget < 0 && m.Role == Tool && len(m.Content) > short {
			history[i].Content = "(This old output was dropped to save space. Call the tool again if you need it.)"
		}
		budget -= len(m.Content) + m.Reasoning.size()
	}
}
