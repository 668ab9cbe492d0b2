// Package model talks to an OpenAI-compatible chat API, streaming, and retries
// what is worth retrying.
package model

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"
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
	body, err := json.Marshal(request.encode(c.host()))
	if err != nil {
		return Reply{}, fmt.Errorf("encode the request to the model: %w", err)
	}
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

func (c Client) try(ctx context.Context, exchange *exchange, body []byte, onText func(string)) (Reply, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	exchange.idleTimer = time.AfterFunc(idleTimeout, func() { cancel(fmt.Errorf("it was silent for %s", idleTimeout)) })
	defer exchange.idleTimer.Stop()

	const route = "/chat/completions"
	address := strings.TrimSuffix(strings.TrimRight(c.BaseURL, "/"), route) + route
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return Reply{}, err
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", "text/event-stream")
	if key := c.key(); key != "" {
		req.Header.Set("Authorization", "Bearer "+key)
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return Reply{}, err
	}
	defer resp.Body.Close()
	exchange.status, exchange.header, exchange.body = resp.StatusCode, resp.Header, resp.Body
	if resp.StatusCode >= http.StatusBadRequest {
		return Reply{}, readRefusal(exchange)
	}
	reply, err := readReply(exchange, onText)
	if !reply.Reasoning.isEmpty() {
		reply.Reasoning.Host = c.host()
	}
	return reply, err
}

func (c Client) key() string { return strings.TrimSpace(os.Getenv(c.KeyEnv)) }

// host names the server without any credentials that its URL holds.
func (c Client) host() string {
	address, err := url.Parse(c.BaseURL)
	if err != nil {
		return "" // The request reports it.
	}
	return address.Host
}
