package model

import (
	"encoding/json"
	"strings"
)

// Reasoning is what a server sends beside a reply, and needs back with that
// reply in later requests. Nobody is shown it. Transcripts store this shape.
type Reasoning struct {
	// Host is the server that sent it.
	Host string `json:"host"`
	// Content is DeepSeek's reasoning_content.
	Content *string `json:"content,omitempty"`
	// CallExtras holds each call's extra_content, by the call's id. Gemini puts its thought signature there.
	CallExtras map[string]json.RawMessage `json:"call_extras,omitempty"`
	// Details is OpenRouter's reasoning_details, which carries both for its providers.
	Details []reasoningDetail `json:"details,omitempty"`
}

func (r Reasoning) isEmpty() bool {
	return r.Content == nil && r.CallExtras == nil && r.Details == nil
}

// size is about how many bytes of a model's context it takes.
func (r Reasoning) size() (size int) {
	if r.Content != nil {
		size = len(*r.Content)
	}
	for _, detail := range r.Details {
		size += len(detail["text"])
	}
	return size
}

// A reasoningDetail is one block of reasoning_details. Its fields differ by provider, and go back as they came.
type reasoningDetail map[string]json.RawMessage

// textField names the field that a stream gives in pieces, or is empty for a block that comes whole.
func (d reasoningDetail) textField() string {
	return map[string]string{`"reasoning.text"`: "text", `"reasoning.summary"`: "summary"}[string(d["type"])]
}

// joinDetails joins the pieces of each block, since a signature covers the block's whole text.
func joinDetails(pieces []reasoningDetail) (blocks []reasoningDetail) {
	var text strings.Builder
	for i, piece := range pieces {
		if i == 0 || !pieces[i-1].goesOnIn(piece) {
			blocks = append(blocks, reasoningDetail{})
			text.Reset()
		}
		block, field := blocks[len(blocks)-1], piece.textField()
		for name, value := range piece {
			if blank := string(value) == "null" || string(value) == `""`; !blank || block[name] == nil {
				block[name] = value
			}
		}
		var part string
		_ = json.Unmarshal(piece[field], &part) // A piece may bring only the signature.
		text.WriteString(part)
		if last := i == len(pieces)-1 || !piece.goesOnIn(pieces[i+1]); last && text.Len() > 0 {
			block[field], _ = json.Marshal(text.String()) // Strings always encode.
		}
	}
	return blocks
}

func (d reasoningDetail) goesOnIn(next reasoningDetail) bool {
	return d.textField() != "" && d.textField() == next.textField() && string(d["index"]) == string(next["index"])
}
