package model

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/sashabaranov/go-openai"
)

const (
	// idleTimeout is the longest gap in a reply. It leaves a local server time to load a model and read a long prompt.
	idleTimeout    = 10 * time.Minute
	maxStreamBytes = 64 << 20
)

// An exchange is one HTTP request. It bounds the reply, and notes what the
// OpenAI library does not pass on.
type exchange struct {
	idleTimer *time.Timer
	status    int
	header    http.Header
	body      io.ReadCloser
	read      int
}

func (e *exchange) Do(req *http.Request) (*http.Response, error) {
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, err
	}
	e.status, e.header, e.body = resp.StatusCode, resp.Header, resp.Body
	if e.status >= http.StatusBadRequest { // the library reads this body, but never closes it
		defer e.body.Close()
		text, _ := io.ReadAll(io.LimitReader(e.body, 64<<10))
		resp.Body = io.NopCloser(bytes.NewReader(text))
		return resp, nil
	}
	resp.Body = e
	return resp, nil
}

func (e *exchange) Read(p []byte) (int, error) {
	if e.read > maxStreamBytes {
		return 0, errors.New("the reply has no end")
	}
	n, err := e.body.Read(p)
	e.idleTimer.Reset(idleTimeout)
	e.read += n
	return n, err
}

func (e *exchange) Close() error { return e.body.Close() }

// readReply reads a stream to its end. The library's own reader drops an error
// that comes inside a chunk, and cannot tell a finished stream from a broken one.
func readReply(stream io.Reader, onText func(string)) (Reply, error) {
	var d replyBuilder
	lines := bufio.NewScanner(stream)
	lines.Buffer(nil, maxStreamBytes)
	for lines.Scan() {
		data, isData := strings.CutPrefix(lines.Text(), "data:")
		data = strings.TrimSpace(data)
		if !isData || data == "" {
			continue
		}
		if data == "[DONE]" {
			return d.reply()
		}
		var chunk struct {
			Choices []openai.ChatCompletionStreamChoice
			Error   *streamError
		}
		if err := json.Unmarshal([]byte(data), &chunk); err != nil && d.finish == "" {
			return Reply{}, cmp.Or(lines.Err(), err)
		}
		if chunk.Error != nil && chunk.Error.Message != "" {
			return Reply{}, errors.New(chunk.Error.Message)
		}
		for _, choice := range chunk.Choices {
			if text := d.add(choice); text != "" {
				onText(text)
			}
		}
	}
	if d.finish != "" {
		return d.reply()
	}
	return Reply{}, cmp.Or(lines.Err(), io.EOF)
}

// A streamError is an object with a message, or on some servers a bare string.
type streamError struct{ Message string }

func (e *streamError) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &e.Message) != nil {
		var object struct{ Message string }
		_ = json.Unmarshal(data, &object) // any other shape is shown as it is
		e.Message = cmp.Or(object.Message, string(data))
	}
	return nil
}

// A Reply is the model's next message.
type Reply struct {
	Message
	// Cut means that the model ran into its limit on output.
	Cut bool
}

// A replyBuilder collects the chunks of a reply.
type replyBuilder struct {
	text   strings.Builder
	calls  []*callBuilder
	finish openai.FinishReason
}

type callBuilder struct {
	index     *int
	id, name  string
	arguments strings.Builder
}

// add returns the chunk's text.
func (d *replyBuilder) add(choice openai.ChatCompletionStreamChoice) string {
	for _, part := range choice.Delta.ToolCalls {
		call := d.callFor(part)
		call.id, call.name = cmp.Or(call.id, part.ID), cmp.Or(call.name, part.Function.Name)
		call.arguments.WriteString(part.Function.Arguments)
	}
	d.finish = cmp.Or(choice.FinishReason, d.finish)
	text := choice.Delta.Content + choice.Delta.Refusal
	d.text.WriteString(text)
	return text
}

// callFor finds the call that a part continues, or starts one. Some servers
// give no index, some give every call the same one, and some repeat the name.
func (d *replyBuilder) callFor(part openai.ToolCall) *callBuilder {
	for _, call := range slices.Backward(d.calls) {
		if part.Index != nil && call.index != nil && *part.Index != *call.index {
			continue
		}
		repeated := part.ID == "" && part.Function.Name == call.name && !json.Valid([]byte(call.arguments.String()))
		if part.Function.Name == "" || call.name == "" || (part.ID != "" && part.ID == call.id) || repeated {
			return call
		}
		break
	}
	d.calls = append(d.calls, &callBuilder{index: part.Index})
	return d.calls[len(d.calls)-1]
}

func (d *replyBuilder) reply() (Reply, error) {
	if d.finish == "error" {
		return Reply{}, errors.New("it reported an error")
	}
	reply := Reply{Message: Message{Role: Assistant, Content: d.text.String()}, Cut: d.finish == openai.FinishReasonLength}
	for _, call := range d.calls {
		id := call.id
		if id == "" || slices.ContainsFunc(reply.Calls, func(c Call) bool { return c.ID == id }) {
			id = "call_" + rand.Text()[:12]
		}
		reply.Calls = append(reply.Calls, Call{ID: id, Name: cmp.Or(call.name, "unnamed"), Arguments: call.arguments.String()})
	}
	return reply, nil
}
