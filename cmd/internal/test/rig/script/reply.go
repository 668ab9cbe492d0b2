package script

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/sashabaranov/go-openai"
)

type delta = openai.ChatCompletionStreamChoiceDelta

// Say streams a final reply, a word at a time.
func Say(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		BreakOff(text)(w, r)
		finish(w, openai.FinishReasonStop)
	}
}

// Call streams tool calls: pairs of a name and its arguments in JSON.
func Call(namesAndArguments ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := range len(namesAndArguments) / 2 {
			name, arguments := namesAndArguments[2*i], []rune(namesAndArguments[2*i+1])
			for _, part := range []openai.ToolCall{
				{Index: &i, ID: "call_" + rand.Text(), Type: openai.ToolTypeFunction, Function: openai.FunctionCall{Name: name}},
				{Index: &i, Function: openai.FunctionCall{Arguments: string(arguments[:len(arguments)/2])}},
				{Index: &i, Function: openai.FunctionCall{Arguments: string(arguments[len(arguments)/2:])}},
			} {
				send(w, delta{ToolCalls: []openai.ToolCall{part}}, "")
			}
		}
		finish(w, openai.FinishReasonToolCalls)
	}
}

// BreakOff streams text and then ends, as half a stream.
func BreakOff(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for _, word := range strings.SplitAfter(text, " ") {
			send(w, delta{Content: word}, "")
		}
	}
}

// Hang streams text and then waits for the agent to hang up.
func Hang(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		BreakOff(text)(w, r)
		<-r.Context().Done()
	}
}

// After holds a reply back until release is closed.
func After(release <-chan struct{}, reply http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-release:
			reply(w, r)
		case <-r.Context().Done():
		}
	}
}

// Fail replies with an error, as OpenAI words one.
func Fail(status int, message string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		fmt.Fprintf(w, `{"error": {"message": %q}}`, message)
	}
}

func send(w http.ResponseWriter, change delta, reason openai.FinishReason) {
	w.Header().Set("Content-Type", "text/event-stream")
	chunk, _ := json.Marshal(openai.ChatCompletionStreamResponse{Choices: []openai.ChatCompletionStreamChoice{{Delta: change, FinishReason: reason}}})
	fmt.Fprintf(w, "data: %s\n\n", chunk)
	_ = http.NewResponseController(w).Flush() // The agent may have hung up.
}

func finish(w http.ResponseWriter, reason openai.FinishReason) {
	send(w, delta{}, reason)
	fmt.Fprint(w, "data: [DONE]\n\n")
}
