package durability

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/askhook/askhook/cmd/internal/test/rig"
	"github.com/askhook/askhook/openapi"
)

// load publishes, asks and answers without pause, and remembers what the
// service acknowledged.
type load struct {
	stop func()

	mu      sync.Mutex
	events  []string
	answers map[string]string // text by question id; empty if only the question was acknowledged
}

func startLoad(t *testing.T, service *rig.Service) *load {
	ctx, cancel := context.WithCancel(t.Context())
	var workers sync.WaitGroup
	l := &load{answers: map[string]string{}, stop: func() { cancel(); workers.Wait() }}
	t.Cleanup(l.stop)
	for _, step := range []func(context.Context, *rig.Service) error{l.publish, l.publish, l.publish, l.publish, l.askAndAnswer, l.askAndAnswer} {
		workers.Go(func() {
			for ctx.Err() == nil {
				if step(ctx, service) != nil {
					time.Sleep(5 * time.Millisecond) // the service is down
				}
			}
		})
	}
	return l
}

func (l *load) publish(ctx context.Context, service *rig.Service) error {
	data := json.RawMessage(`{"pad":"` + strings.Repeat("x", 1000) + `"}`)
	reply, err := service.Agent.PublishWithResponse(ctx, nil, openapi.NewEvent{Type: "load.event", Data: data})
	if err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.events = append(l.events, reply.JSON202.ID)
	return nil
}

func (l *load) askAndAnswer(ctx context.Context, service *rig.Service) error {
	asked, err := service.Agent.AskWithResponse(ctx, nil, openapi.NewQuestion{Question: "Go on?"})
	if err != nil {
		return err
	}
	id := asked.JSON201.ID
	text := "Yes to " + id
	if _, err = service.Admin.AnswerQuestionWithResponse(ctx, id, openapi.NewAnswer{Text: text}); err != nil {
		text = ""
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.answers[id] = text
	return err
}

// awaitProgress returns once more events and more questions are acknowledged.
func (l *load) awaitProgress(t *testing.T) {
	t.Helper()
	counts := func() (int, int) {
		l.mu.Lock()
		defer l.mu.Unlock()
		return len(l.events), len(l.answers)
	}
	events, questions := counts()
	rig.Eventually(t, "the load to be acknowledged", func() bool { e, q := counts(); return e > events+10 && q > questions+2 })
}

// awaitArrival waits until the receiver has had each of the events.
func awaitArrival(t *testing.T, receiver *rig.Receiver, ids []string) {
	t.Helper()
	missing := map[string]bool{}
	for _, id := range ids {
		missing[id] = true
	}
	rig.Eventually(t, fmt.Sprintf("all %d acknowledged events to arrive", len(ids)), func() bool {
		for _, request := range receiver.Requests() {
			delete(missing, request.Event.ID)
		}
		return len(missing) == 0
	})
}

func TestTwentyKillsUnderLoadLoseNothingAcknowledged(t *testing.T) {
	service := rig.Serve(t)
	// A slow receiver makes each kill cut off attempts, and leave a backlog.
	receiver := rig.NewReceiver(t, func(http.ResponseWriter, *http.Request) { time.Sleep(30 * time.Millisecond) })
	// With an hour to any retry, only the restart itself can resend what a kill cut off.
	settings := openapi.EndpointSettings{URL: receiver.URL}
	settings.RetryScheduleSeconds.Set([]float64{3600})
	endpoint := service.Subscribe(settings)

	l, chance := startLoad(t, service), rand.New(rand.NewPCG(20, 9))
	for range 20 {
		l.awaitProgress(t)
		time.Sleep(time.Duration(chance.Int64N(int64(60 * time.Millisecond))))
		service.Kill()
		service.Restart()
	}
	restarted := time.Now()
	l.stop()
	awaitArrival(t, receiver, l.events)
	t.Logf("%d events and %d questions; the last event came %v after the last restart", len(l.events), len(l.answers), time.Since(restarted))

	rig.Eventually(t, "the backlog to drain", func() bool {
		return rig.Must(service.Admin.GetEndpointWithResponse(t.Context(), endpoint.ID))(t).JSON200.Health.Backlog == 0
	})
	asked, resolved := eventsByQuestion(t, receiver, openapi.TypeClarify), eventsByQuestion(t, receiver, openapi.TypeClarifyResolved)
	for id, text := range l.answers {
		question := service.Question(id)
		if text != "" && (question.Answer == nil || question.Answer.Text != text) {
			t.Errorf("the acknowledged answer to %s is now %+v", id, question.Answer)
		}
		// A prompt that was settled while the service was down may be skipped.
		if settled := question.Status != openapi.QuestionPending; settled && len(resolved[id]) != 1 || !settled && len(asked[id]) != 1 {
			t.Errorf("%s is %s, after %d on_clarify and %d on_clarify_resolved", id, question.Status, len(asked[id]), len(resolved[id]))
		}
	}
}

// eventsByQuestion returns the ids of the events of one type that arrived for each question.
func eventsByQuestion(t *testing.T, receiver *rig.Receiver, eventType string) map[string]map[string]bool {
	found := map[string]map[string]bool{}
	for _, event := range receiver.Events(eventType) {
		var question openapi.Question
		rig.Check(t, json.Unmarshal(event.Data, &question))
		if found[question.ID] == nil {
			found[question.ID] = map[string]bool{}
		}
		found[question.ID][event.ID] = true
	}
	return found
}
