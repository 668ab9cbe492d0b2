package rig

import (
	"encoding/json"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/askhook/askhook/openapi"
)

// A Service is a running `askhook serve`. Commands run through it, as in
// service.Run("questions"), find it as a user's would.
type Service struct {
	*Home
	// Process is replaced by each restart.
	Process                     *Process
	URL, AdminToken, AgentToken string
	// Admin and Agent are clients with the two tokens.
	Admin, Agent *openapi.ClientWithResponses

	args    []string
	oldLogs string
}

// Serve starts a service in a new home. The arguments follow "askhook serve".
func Serve(t testing.TB, args ...string) *Service {
	t.Helper()
	return NewHome(t).Serve(args...)
}

// Serve starts a service in this home, on a free port, and waits until it is ready.
func (h *Home) Serve(args ...string) *Service {
	h.t.Helper()
	s := &Service{Home: h, args: args}
	s.listen("127.0.0.1:0")
	s.AdminToken, s.AgentToken = h.Read("token"), h.Read("agent-token")
	s.Admin, s.Agent = s.Connect(s.AdminToken), s.Connect(s.AgentToken)
	return s
}

// Kill is kill -9.
func (s *Service) Kill() { s.Process.Kill() }

// Stop shuts the service down, and fails the test unless it exits with 0.
func (s *Service) Stop() {
	s.t.Helper()
	s.Process.Stop().OK()
}

// Restart starts the service again on the same port, after a Stop if it still
// runs, and waits until it is ready. Its clients go on working.
func (s *Service) Restart() {
	s.t.Helper()
	if !s.Process.Exited() {
		s.Stop()
	}
	s.listen(Must(url.Parse(s.URL))(s.t).Host)
}

// Log returns what the service has logged, across restarts.
func (s *Service) Log() string { return s.oldLogs + s.Process.Stderr() }

func (s *Service) listen(address string) {
	s.t.Helper()
	start := func() {
		if s.Process != nil {
			s.oldLogs = s.Log()
		}
		s.Process = s.Start(append([]string{"serve", "--listen", address}, s.args...)...)
	}
	start()
	var ready struct {
		URL string `json:"url"`
		PID int    `json:"pid"`
	}
	Eventually(s.t, "the service to be ready", func() bool {
		if s.Process.Exited() {
			if !strings.Contains(s.Process.Stderr(), "address already in use") {
				s.t.Fatalf("the service exited with %d", s.Process.Wait().Code)
			}
			start() // an outgoing connection borrowed the port while it was free
		}
		text, _ := os.ReadFile(s.Path("service.json"))
		return json.Unmarshal(text, &ready) == nil && ready.PID == s.Process.PID()
	})
	s.URL = ready.URL
}

// Connect returns a client that sends the token.
func (s *Service) Connect(token string, options ...openapi.ClientOption) *openapi.ClientWithResponses {
	s.t.Helper()
	return Must(openapi.Connect(s.URL, token, options...))(s.t)
}

// Token makes a token with the role, which is not "plugin".
func (s *Service) Token(role openapi.Role) string {
	s.t.Helper()
	return Must(s.Admin.CreateTokenWithResponse(s.t.Context(), openapi.NewToken{Name: string(role), Role: role}))(s.t).JSON201.Token
}

// Subscribe adds an endpoint.
func (s *Service) Subscribe(settings openapi.EndpointSettings) openapi.Endpoint {
	s.t.Helper()
	return *Must(s.Admin.CreateEndpointWithResponse(s.t.Context(), settings))(s.t).JSON201
}

// Publish sends an event whose data is exactly the given JSON, and returns its id.
func (s *Service) Publish(eventType, data string) string {
	s.t.Helper()
	body := strings.NewReader(`{"type":"` + eventType + `","data":` + data + `}`)
	return Must(s.Agent.PublishWithBodyWithResponse(s.t.Context(), nil, "application/json", body))(s.t).JSON202.ID
}

// Ask asks a question, and does not wait for its answer.
func (s *Service) Ask(question openapi.NewQuestion) openapi.Question {
	s.t.Helper()
	return *Must(s.Agent.AskWithResponse(s.t.Context(), nil, question))(s.t).JSON201
}

// Answer answers a question as the admin.
func (s *Service) Answer(id string, answer openapi.NewAnswer) openapi.Question {
	s.t.Helper()
	return *Must(s.Admin.AnswerQuestionWithResponse(s.t.Context(), id, answer))(s.t).JSON200
}

// Question returns a question as it stands.
func (s *Service) Question(id string) openapi.Question {
	s.t.Helper()
	return *Must(s.Agent.GetQuestionWithResponse(s.t.Context(), id, nil))(s.t).JSON200
}

// AwaitPending waits until exactly n questions are pending, and returns them oldest first.
func (s *Service) AwaitPending(n int) (pending []openapi.Question) {
	s.t.Helper()
	params := &openapi.ListQuestionsParams{Status: openapi.QuestionPending, Limit: 1000}
	Eventually(s.t, "the pending questions", func() bool {
		pending = Must(s.Admin.ListQuestionsWithResponse(s.t.Context(), params))(s.t).JSON200.Items
		return len(pending) == n
	})
	return pending
}

// AwaitDelivery waits until the event's delivery to the endpoint has the status.
func (s *Service) AwaitDelivery(eventID, endpointID string, status openapi.DeliveryStatus) openapi.Delivery {
	s.t.Helper()
	params := &openapi.ListDeliveriesParams{EventID: eventID, EndpointID: endpointID, Status: status}
	var found []openapi.Delivery
	Eventually(s.t, "a delivery to be "+string(status), func() bool {
		found = Must(s.Admin.ListDeliveriesWithResponse(s.t.Context(), params))(s.t).JSON200.Items
		return len(found) > 0
	})
	return found[0]
}
