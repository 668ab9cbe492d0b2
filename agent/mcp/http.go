package mcp

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	mcpgo "github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/askhook/askhook/openapi"
)

const (
	maxRequestBytes = 1 << 20
	// refHeader carries the ref for a call's question from the handler to the tool.
	refHeader = "Askhook-Mcp-Ref"
	// sessionSeparator stands between the agent's name and the random part of an MCP session id.
	sessionSeparator = "~"
)

// Handler serves streamable HTTP. It checks neither tokens nor the Host
// header, so mount it behind something that does.
//
// It keeps no state, and any node behind a load balancer can take any request.
// Once ctx ends, waiting calls return "pending", and their questions stay open.
func (s Server) Handler(ctx context.Context) http.Handler {
	t := s.tools(ctx, httpWaiters)
	return &handler{tools: t, next: server.NewStreamableHTTPServer(t.server(),
		server.WithStateLess(true), server.WithDisableStreaming(true),
		server.WithDisableLocalhostProtection(true), server.WithStreamableHTTPLogger(s.logger()))}
}

// handler gives each client an MCP session id, which a stateless mcp-go does not.
// Without one, a client's cancellation could end another client's call with the
// same request id. The ids are not stored: the agent's name is read back from the id.
type handler struct {
	tools *tools
	next  http.Handler
}

// message is the part of a JSON-RPC message that the handler reads.
type message struct {
	ID     json.RawMessage `json:"id"`
	Method mcpgo.MCPMethod `json:"method"`
	Params struct {
		ClientInfo struct{ Name string }
		RequestID  json.RawMessage
	} `json:"params"`
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequestBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		http.Error(w, "The request is over 1 MiB. Send less.", http.StatusRequestEntityTooLarge)
		return
	}
	var m message
	_ = json.Unmarshal(body, &m) // mcp-go reports what is wrong with it.

	// A stopping service ends its requests' contexts, and mcp-go would then drop
	// the "pending" that the calls are about to return.
	ctx, cancel := context.WithCancel(context.WithoutCancel(r.Context()))
	defer cancel()
	defer context.AfterFunc(r.Context(), func() {
		if h.tools.serving.Err() == nil {
			cancel()
		}
	})()
	r = r.Clone(ctx)
	r.Body = io.NopCloser(bytes.NewReader(body))
	session := r.Header.Get(server.HeaderKeySessionID)
	r.Header.Set(refHeader, refOf(session, m.ID))

	switch m.Method {
	case mcpgo.MethodInitialize:
		w.Header().Set(server.HeaderKeySessionID, newSessionID(m.Params.ClientInfo.Name))
	case mcpgo.MethodSubscriptionsListen: // This request never ends by itself, and would hold up a shutdown.
		defer context.AfterFunc(h.tools.serving, cancel)()
	case mcpgo.MethodNotificationCancelled:
		if session == "" { // Such a client cancels by closing its request.
			w.WriteHeader(http.StatusAccepted)
			return
		}
		defer h.withdrawByRef(ctx, refOf(session, m.Params.RequestID))
	}
	h.next.ServeHTTP(w, r)
}

// withdrawByRef cancels the question of a clarify call that another node holds.
func (h *handler) withdrawByRef(ctx context.Context, ref string) {
	if ref == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	service := h.tools.Asker.Service
	list, err := service.ListQuestionsWithResponse(ctx, &openapi.ListQuestionsParams{Ref: ref, Status: openapi.QuestionPending})
	if err != nil {
		h.tools.logger().Warn("cancelled MCP call's question not withdrawn", "error", err)
		return
	}
	for _, question := range list.JSON200.Items {
		// It may be settled by now. If not, its waiter sees this and tells the hooks.
		_, _ = service.CancelQuestionWithResponse(ctx, question.ID, openapi.Cancellation{Reason: openapi.ReasonInterrupted})
	}
}

// refOf returns the ref of a call's question, by which any node can find it.
func refOf(session string, requestID json.RawMessage) string {
	if session == "" || len(requestID) == 0 {
		return ""
	}
	return "mcp:" + session + ":" + string(requestID)
}

func newSessionID(client string) string {
	name := strings.Map(func(r rune) rune {
		if r <= ' ' || r >= '~' { // The protocol allows visible ASCII only.
			return '-'
		}
		return r
	}, agentName(client))
	return cmp.Or(name, "mcp") + sessionSeparator + rand.Text()
}
