package agent

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/askhook/askhook/agent/hooks"
	"github.com/askhook/askhook/openapi"
)

// maxGatewaySessions is how many sessions a gateway keeps open, unless more are busy.
const maxGatewaySessions = 1000

// GatewayConfig is what a gateway needs beside its agent.
type GatewayConfig struct {
	// Responder answers a session's questions for its messages. It needs the
	// responder or the admin role, on the service that the agent asks.
	Responder *openapi.ClientWithResponses
	// RejectBusy refuses a message that arrives during a turn. Otherwise it is queued.
	RejectBusy bool
}

// A Gateway runs one session for each key, for chat bots. A key's conversation
// outlives a restart. Results arrive as on_turn_end. Past 1,000 open sessions it
// closes the one that has been idle longest, which its key's next message resumes.
type Gateway struct {
	agent  *Agent
	config GatewayConfig

	closing sync.WaitGroup // the sessions that are being closed

	mu       sync.Mutex
	sessions map[string]*gatewaySession
	messages uint64 // how many have come
	pruned   time.Time
	closed   bool
}

// A gatewaySession is an open session. The gateway's mu guards its counts.
type gatewaySession struct {
	*Session
	senders     int    // the calls of Send that are using it
	lastMessage uint64 // the gateway's count of messages at its latest
}

// NewGateway returns a gateway with no session open. Close it when done.
func NewGateway(agent *Agent, config GatewayConfig) (*Gateway, error) {
	if config.Responder == nil {
		return nil, errors.New("a gateway needs GatewayConfig.Responder")
	}
	return &Gateway{agent: agent, config: config, sessions: map[string]*gatewaySession{}}, nil
}

// Send is [Session.Send] for the key's session. During a turn, /stop, /approve
// and /deny run at once and no hook sees them. Plain text answers a pending
// question, but never an approval. Any other message is queued, or refused with RejectBusy.
func (g *Gateway) Send(ctx context.Context, key string, m openapi.NewMessage) (openapi.MessageReceipt, error) {
	platform := strings.TrimSpace(m.Platform)
	if key == "" || platform == "" {
		return openapi.MessageReceipt{}, problem(http.StatusUnprocessableEntity, "invalid_request", "A message needs a session key, and a platform such as telegram.")
	}
	s, err := g.acquire(key)
	if err != nil {
		return openapi.MessageReceipt{}, err
	}
	defer g.release(s)
	return s.send(ctx, m.Text, platform)
}

// Session returns the state and transcript of the key's session.
func (g *Gateway) Session(_ context.Context, key string) (openapi.Session, error) {
	g.mu.Lock()
	s := g.sessions[key]
	g.mu.Unlock()
	if s != nil {
		return s.view()
	}
	if ids := g.agent.transcripts.IDs(keyPrefix(key)); len(ids) > 0 {
		return (&Session{agent: g.agent, key: key, id: ids[0]}).view()
	}
	return openapi.Session{}, problem(http.StatusNotFound, "not_found", "No session has that key. Its first message starts it.")
}

// Close stops every turn, ends every session and waits for their hooks, though
// not for slow ones past the end of ctx. Call it while the service still runs,
// so that the turns' questions are withdrawn and their ends are published.
func (g *Gateway) Close(ctx context.Context) {
	g.mu.Lock()
	g.closed = true
	for _, s := range g.sessions {
		g.closing.Go(func() { s.Close(ctx) })
	}
	g.mu.Unlock()
	g.closing.Wait()
	g.agent.Wait(ctx)
}

// acquire returns the key's session, which stays open until it is released.
func (g *Gateway) acquire(key string) (*gatewaySession, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.closed {
		return nil, problem(http.StatusServiceUnavailable, "unavailable", "The service is stopping. Send this again once it is back.")
	}
	if time.Since(g.pruned) > 24*time.Hour {
		g.pruned = time.Now()
		g.agent.prune()
	}
	s := g.sessions[key]
	if s == nil {
		opened, err := g.open(key)
		if err != nil {
			return nil, err
		}
		g.makeRoom()
		s = &gatewaySession{Session: opened}
		g.sessions[key] = s
	}
	g.messages++
	s.senders, s.lastMessage = s.senders+1, g.messages
	return s, nil
}

func (g *Gateway) release(s *gatewaySession) {
	g.mu.Lock()
	defer g.mu.Unlock()
	s.senders--
}

// makeRoom closes the longest idle sessions until there is room for one more. The caller holds mu.
func (g *Gateway) makeRoom() {
	for len(g.sessions) >= maxGatewaySessions {
		var oldest *gatewaySession
		for _, s := range g.sessions {
			if (oldest == nil || s.lastMessage < oldest.lastMessage) && s.unused() {
				oldest = s
			}
		}
		if oldest == nil {
			return
		}
		delete(g.sessions, oldest.key)
		g.closing.Go(func() { oldest.Close(context.Background()) })
	}
}

func (s *gatewaySession) unused() bool {
	select {
	case <-s.Idle():
		return s.senders == 0
	default:
		return false
	}
}

// open resumes the key's latest conversation, or starts its first.
func (g *Gateway) open(key string) (*Session, error) {
	s := g.agent.newSession(keyPrefix(key), Options{OnTurnEnd: g.logFailure})
	s.key, s.rejectBusy, s.responder = key, g.config.RejectBusy, serviceResponder{g.config.Responder}
	if ids := g.agent.transcripts.IDs(s.prefix); len(ids) > 0 {
		if err := s.resume(ids[0]); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (g *Gateway) logFailure(end hooks.TurnEnd) {
	if end.Outcome == hooks.Failed {
		g.agent.log.Warn("turn failed", "session_id", end.SessionID, "turn_id", end.TurnID, "error", end.Error)
	}
}

// keyPrefix starts the ids of a key's sessions, which is how a restart finds them.
func keyPrefix(key string) string {
	hash := sha256.Sum256([]byte(key))
	return fmt.Sprintf("gw_%x_", hash[:12])
}

func (s *Session) view() (openapi.Session, error) {
	s.mu.Lock()
	view := openapi.Session{Key: s.key, SessionID: s.id, State: openapi.SessionIdle, Queued: len(s.queue), Transcript: []openapi.TranscriptEntry{}}
	if s.current != nil {
		view.State, view.TurnID = openapi.SessionRunning, s.current.turnID
	}
	s.mu.Unlock()

	messages, err := s.agent.transcripts.Read(view.SessionID)
	if err != nil {
		return view, fmt.Errorf("read the transcript of session %s: %w", view.SessionID, err)
	}
	for _, m := range messages {
		entry := openapi.TranscriptEntry{Role: m.Role, Content: m.Content}
		for _, call := range m.Calls {
			entry.Tools = append(entry.Tools, call.Name)
		}
		view.Transcript = append(view.Transcript, entry)
	}
	return view, nil
}
