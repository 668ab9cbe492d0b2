//go:build bench

package bench

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptrace"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/askhook/askhook/cmd/internal/test/rig"
	"github.com/askhook/askhook/openapi"
)

// TestAnswer times answers from the moment that one is sent until its agent's
// long poll returns, while 5,000 other agents wait on polls of their own.
func TestAnswer(t *testing.T) {
	samples, others := scaled(1000), scaled(5000)
	service := rig.Serve(t)
	transport := &http.Transport{MaxIdleConnsPerHost: publishers}
	t.Cleanup(transport.CloseIdleConnections)
	agent := service.Connect(service.AgentToken, openapi.WithHTTPClient(&http.Client{Transport: transport}))
	ids := askMany(t, agent, samples+others)

	var waiters sync.WaitGroup
	t.Cleanup(waiters.Wait)
	var polls atomic.Int64
	ctx := httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{WroteRequest: func(httptrace.WroteRequestInfo) { polls.Add(1) }})
	returned := make(chan time.Time, len(ids))
	for n, id := range ids {
		waiters.Go(func() {
			if err := awaitAnswer(ctx, agent, id); err != nil && ctx.Err() == nil {
				t.Error(err)
			}
			returned <- time.Now()
		})
		if n%500 == 499 || n == len(ids)-1 { // more at once could overflow the listener's queue
			rig.Eventually(t, "the agents to connect", func() bool { return polls.Load() > int64(n) || t.Failed() })
		}
	}
	time.Sleep(time.Second) // for the service to read the last of them

	var latencies []time.Duration
	for _, id := range ids[:samples] {
		time.Sleep(10 * time.Millisecond)
		start := time.Now()
		service.Answer(id, openapi.NewAnswer{Text: "Yes"})
		select {
		case at := <-returned:
			latencies = append(latencies, at.Sub(start))
		case <-time.After(rig.WaitTimeout):
			t.Fatal("an answer never reached its agent")
		}
	}
	note(t, "agents waiting", float64(others), "")
	note(t, "answer to agent, p50", milliseconds(percentile(latencies, 50)), "ms")
	atMost(t, "answer to agent, p99", milliseconds(percentile(latencies, 99)), 20, "ms")
}

func askMany(t *testing.T, agent *openapi.ClientWithResponses, count int) []string {
	ids := make([]string, count)
	group, ctx := errgroup.WithContext(t.Context())
	group.SetLimit(publishers)
	for n := range ids {
		group.Go(func() error {
			asked, err := agent.AskWithResponse(ctx, nil, openapi.NewQuestion{Question: fmt.Sprintf("Go on with step %d?", n)})
			if err == nil {
				ids[n] = asked.JSON201.ID
			}
			return err
		})
	}
	rig.Check(t, group.Wait())
	return ids
}

func awaitAnswer(ctx context.Context, agent *openapi.ClientWithResponses, id string) error {
	for {
		reply, err := agent.GetQuestionWithResponse(ctx, id, &openapi.GetQuestionParams{Wait: 60})
		if err != nil || reply.JSON200.Status != openapi.QuestionPending {
			return err
		}
	}
}
