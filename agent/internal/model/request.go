package model

import (
	"encoding/json"
	"slices"
)

// The chat API's request. OpenAI's libraries have no place for what other servers need back.
type (
	chatRequest struct {
		Model    string        `json:"model"`
		Messages []chatMessage `json:"messages"`
		Tools    []chatTool    `json:"tools,omitempty"`
		Stream   bool          `json:"stream"`
	}
	chatMessage struct {
		Role             string            `json:"role"`
		Content          string            `json:"content,omitempty"`
		Calls            []chatCall        `json:"tool_calls,omitempty"`
		CallID           string            `json:"tool_call_id,omitempty"`
		ReasoningContent *string           `json:"reasoning_content,omitempty"`
		ReasoningDetails []reasoningDetail `json:"reasoning_details,omitempty"`
	}
	chatCall struct {
		Index    *int   `json:"index,omitempty"` // only in a stream
		ID       string `json:"id"`
		Type     string `json:"type"`
		Function struct {
			Name      string `json:"name"`
			Arguments string `json:"arguments"`
		} `json:"function"`
		ExtraContent json.RawMessage `json:"extra_content,omitempty"`
	}
	chatTool struct {
		Type     string `json:"type"`
		Function Spec   `json:"function"`
	}
)

// encode returns the request for the server on that host. It gets back its own
// reasoning and no other server's, since a strict one refuses fields that it does not know.
func (r Request) encode(host string) chatRequest {
	body := chatRequest{Model: r.Model, Stream: true, Messages: []chatMessage{{Role: "system", Content: r.System}}}
	history := repairHistory(r.History)
	for i, m := range history {
		if m.Reasoning.Host != host {
			history[i].Reasoning = Reasoning{}
		}
	}
	dropOldOutput(history, historyBudget)
	// DeepSeek wants the field in the model's other messages too, such as those that repairHistory adds.
	reasons := slices.ContainsFunc(history, func(m Message) bool { return m.Reasoning.Content != nil })
	for _, m := range history {
		message := chatMessage{
			Role: m.Role, Content: m.Content, CallID: m.CallID,
			ReasoningContent: m.Reasoning.Content, ReasoningDetails: m.Reasoning.Details,
		}
		if reasons && m.Role == Assistant && message.ReasoningContent == nil {
			message.ReasoningContent = new("")
		}
		for _, call := range m.Calls {
			encoded := chatCall{ID: call.ID, Type: "function", ExtraContent: m.Reasoning.CallExtras[call.ID]}
			encoded.Function.Name, encoded.Function.Arguments = call.Name, call.Arguments
			message.Calls = append(message.Calls, encoded)
		}
		body.Messages = append(body.Messages, message)
	}
	for _, spec := range r.Tools {
		body.Tools = append(body.Tools, chatTool{Type: "function", Function: spec})
	}
	return body
}
