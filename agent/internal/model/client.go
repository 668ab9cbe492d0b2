// Package model talks to an OpenAI-compatible chat API, streaming, and retries
// what is worth retrying.
package model

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"time"

	"github.com/sashabaranov/go-openai"
)

// A Client calls one server. KeyEnv names the variable that holds its key.
type Client struct {
	BaseURL string
	KeyEnv  string
}

// A Request asks for the model's next message.
type Request struct {
	Model   string
	System  string
	History []Message
	Tools   []Spec
	// OnText gets the reply as it arrives. After OnRetry it starts over.
	OnText  func(text string)
	OnRetry func(cause error, wait time.Duration)
}

// Complete returns a whole reply or an error, never half a reply.
func (c Client) Complete(ctx context.Context, request Request) (Reply, error) {
	body := request.encode()
	for attempt := 1; ; attempt++ {
		exchange := &exchange{}
		reply, err := c.try(ctx, exchange, body, request.OnText)
		if err == nil {
			return reply, nil
		}
		if ctx.Err() != nil {
			return Reply{}, ctx.Err()
		}
		failure := c.classify(err, exchange)
		wait, again := nextTry(failure, attempt, rand.Float64())
		if !again {
			return Reply{}, failure.final(attempt)
		}
		request.OnRetry(errors.New(failure.cause), wait)
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return Reply{}, ctx.Err()
		}
	}
}

func (c Client) try(ctx context.Context, exchange *exchange, body openai.ChatCompletionRequest, onText func(string)) (Reply, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	exchange.idleTimer = time.AfterFunc(idleTimeout, func() { cancel(fmt.Errorf("it was silent for %s", idleTimeout)) })
	defer exchange.idleTimer.Stop()

	config := openai.DefaultConfig(c.key())
	config.BaseURL = strings.TrimSuffix(strings.TrimRight(c.BaseURL, "/"), "/chat/completions")
	config.HTTPClient = exchange
	stream, err := openai.NewClientWithConfig(config).CreateChatCompletionStream(ctx, body)
	if err != nil {
		return Reply{}, err
	}
	defer stream.Close()
	return readReply(exchange, onText)
}

func (c Client) key() string { return strings.TrimSpace(os.Getenv(c.KeyEnv)) }

func (r Request) encode() openai.ChatCompletionRequest {
	body := openai.ChatCompletionRequest{
		Model:    r.Model,
		Messages: []openai.ChatCompletionMessage{{Role: openai.ChatMessageRoleSystem, Content: r.System}},
	}
	history := repairHistory(r.History)
	dropOldOutput(history, historyBudget)
	for _, m := range history {
		message := openai.ChatCompletionMessage{Role: m.Role, Content: m.Content, ToolCallID: m.CallID}
		for _, call := range m.Calls {
			message.ToolCalls = append(message.ToolCalls, openai.ToolCall{
				ID: call.ID, Type: openai.ToolTypeFunction,
				Function: openai.FunctionCall{Name: call.Name, Arguments: call.Arguments},
			})
		}
		body.Messages = append(body.Messages, message)
	}
	for _, spec := range r.Tools {
		body.Tools = append(body.Tools, openai.Tool{
			Type:     openai.ToolTypeFunction,
			Function: &openai.FunctionDefinition{Name: spec.Name, Description: spec.Description, Parameters: spec.Schema},
		})
	}
	return body
}
