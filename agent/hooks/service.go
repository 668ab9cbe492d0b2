package hooks

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/askhook/askhook/openapi"
)

// replyMargin leaves the service time to reply after its last decider timed out.
const replyMargin = 2 * time.Second

// service is the third kind of hook. It turns events into webhooks.
type service struct {
	client  *openapi.ClientWithResponses
	timeout time.Duration
}

// publishable reports whether /v1/events takes an event type from an agent.
func publishable(eventType string) bool {
	switch eventType {
	case openapi.TypePreCommand, openapi.TypeSessionStart, openapi.TypeSessionEnd, openapi.TypeTurnEnd:
		return true
	}
	return false
}

func (s *service) publish(ctx context.Context, fired firing) error {
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	_, err := s.client.PublishWithResponse(ctx, &openapi.PublishParams{}, openapi.NewEvent{Type: fired.event, Data: fired.data})
	return err
}

// decide may take minutes, so it first makes sure that the service is not hung.
func (s *service) decide(ctx context.Context, fired firing) ([]openapi.DecisionResult, error) {
	if err := s.checkHealth(ctx); err != nil {
		return nil, fmt.Errorf("reach the service: %w", err)
	}
	request := openapi.NewDecision{Type: fired.event, Data: fired.data}
	if deadline, ok := ctx.Deadline(); ok {
		request.TimeoutSeconds = max(1, int(min(time.Until(deadline)-replyMargin, maxTimeout).Seconds()))
	}
	ctx, cancel := context.WithTimeout(ctx, maxTimeout+replyMargin)
	defer cancel()

	reply, err := s.client.DecideWithResponse(ctx, request)
	if problem, ok := errors.AsType[*openapi.Problem](err); ok && problem.Status == http.StatusUnprocessableEntity && request.TimeoutSeconds != 0 {
		request.TimeoutSeconds = 0 // an older service may not know the field
		reply, err = s.client.DecideWithResponse(ctx, request)
	}
	if err != nil {
		return nil, err
	}
	if reply.JSON200 == nil {
		return nil, fmt.Errorf("the service replied %s", reply.Status())
	}
	return reply.JSON200.Results, nil
}

func (s *service) checkHealth(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	_, err := s.client.GetHealthWithResponse(ctx)
	return err
}
