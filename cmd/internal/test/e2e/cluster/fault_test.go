//go:build e2e

package cluster

import (
	"context"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/askhook/askhook/cmd/internal/test/rig"
	"github.com/askhook/askhook/openapi"
)

// A load publishes, asks and answers on every node, and remembers what was acknowledged.
type load struct {
	t     *testing.T
	stop  func()
	acked []atomic.Int64 // by node

	mu      sync.Mutex
	events  []string
	answers []string       // ids of questions, each answered with its own id
	copies  map[string]int // by event
}

func startLoad(t *testing.T, nodes []*rig.Service) *load {
	l := &load{t: t, acked: make([]atomic.Int64, len(nodes)), copies: map[string]int{}}
	sink := rig.NewReceiver(t, func(_ http.ResponseWriter, r *http.Request) {
		time.Sleep(20 * time.Millisecond) // So that a node always dies with attempts in flight.
		l.mu.Lock()
		defer l.mu.Unlock()
		l.copies[r.Header.Get("webhook-id")]++
	})
	nodes[0].Subscribe(openapi.EndpointSettings{URL: sink.URL, Events: []string{"load.*"}})

	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	var workers sync.WaitGroup
	for i := range 4 * len(nodes) {
		workers.Go(func() {
			for ; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
				if l.round(ctx, nodes[i%len(nodes)], nodes[(i+1)%len(nodes)]) {
					l.acked[i%len(nodes)].Add(1)
				}
			}
		})
	}
	l.stop = func() {
		cancel()
		workers.Wait()
	}
	t.Cleanup(l.stop)
	return l
}

// round reports whether the first node took an event.
func (l *load) round(ctx context.Context, first, second *rig.Service) bool {
	published, err := first.Admin.PublishWithResponse(ctx, nil, openapi.NewEvent{Type: "load.tick"})
	if err != nil {
		return false
	}
	l.remember(&l.events, published.JSON202.ID)
	if asked, err := first.Admin.AskWithResponse(ctx, nil, openapi.NewQuestion{Question: "Which?"}); err == nil {
		id := asked.JSON201.ID
		if _, err := second.Admin.AnswerQuestionWithResponse(ctx, id, openapi.NewAnswer{Text: id}); err == nil {
			l.remember(&l.answers, id)
		}
	}
	return true
}

func (l *load) remember(list *[]string, id string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	*list = append(*list, id)
}

// flow waits until each of these nodes has taken more events.
func (l *load) flow(count int64, nodes ...int) {
	for _, node := range nodes {
		target := l.acked[node].Load() + count
		rig.Eventually(l.t, "a node to take events", func() bool { return l.acked[node].Load() >= target })
	}
}

// settle stops the load, waits until nothing is pending, and checks that all
// that was acknowledged stands. It returns how many deliveries came twice.
func (l *load) settle(node *rig.Service) (repeats int) {
	t := l.t
	l.stop()
	pending := openapi.ListDeliveriesParams{Status: openapi.DeliveryPending, Limit: 1}
	start := time.Now()
	for len(rig.Must(node.Admin.ListDeliveriesWithResponse(t.Context(), &pending))(t).JSON200.Items) > 0 {
		time.Sleep(200 * time.Millisecond)
		if time.Since(start) > 4*time.Minute {
			t.Fatal("deliveries are still pending")
		}
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	for _, id := range l.events {
		if l.copies[id] == 0 {
			t.Errorf("%s was acknowledged and never arrived", id)
		}
		repeats += max(l.copies[id]-1, 0)
	}
	for _, id := range l.answers {
		if q := node.Question(id); q.Answer == nil || q.Answer.Text != id {
			t.Errorf("the acknowledged answer to %s is now %v", id, q.Answer)
		}
	}
	t.Logf("%d events and %d answers; %d repeats; the last arrived %v after the load", len(l.events), len(l.answers), repeats, time.Since(start))
	return repeats
}

func TestWithNoFaultNothingIsDeliveredTwice(t *testing.T) {
	nodes := startNodes(t, rig.StartPostgres(t).NewDatabase(), 3)
	l := startLoad(t, nodes)
	l.flow(300, 0, 1, 2)
	nodes[0].Restart() // A clean stop is no fault.
	l.flow(100, 0)
	if repeats := l.settle(nodes[1]); repeats != 0 {
		t.Errorf("%d deliveries came twice", repeats)
	}
}

func TestNothingAcknowledgedIsLostWhenANodeDiesAndPostgresRestarts(t *testing.T) {
	t.Parallel() // It mostly waits for River's rescue.
	postgres := rig.StartPostgres(t)
	nodes := startNodes(t, postgres.NewDatabase(), 3)
	l := startLoad(t, nodes)
	l.flow(100, 0, 1, 2)

	nodes[0].Kill()
	l.flow(100, 1, 2)
	postgres.Crash()
	if _, err := nodes[1].Admin.GetReadinessWithResponse(t.Context()); err == nil {
		t.Error("a node is ready without its database")
	}
	postgres.Start()
	l.flow(100, 1, 2)
	l.settle(nodes[2])
}

func TestADeadNodesAttemptIsPickedUpByAnother(t *testing.T) {
	t.Parallel() // It mostly waits for River's rescue.
	database := rig.StartPostgres(t).NewDatabase()
	doomed := startNodes(t, database, 1)[0]
	arrived := make(chan time.Time, 2)
	var first atomic.Bool
	receiver := rig.NewReceiver(t, func(_ http.ResponseWriter, r *http.Request) {
		if arrived <- time.Now(); first.CompareAndSwap(false, true) {
			<-r.Context().Done()
		}
	})
	doomed.Subscribe(openapi.EndpointSettings{URL: receiver.URL, TimeoutSeconds: new(60)})
	doomed.Publish("a.b", "{}")
	receiver.Next()
	doomed.Kill()
	startNodes(t, database, 1)

	began := <-arrived
	select {
	case again := <-arrived:
		t.Logf("picked up after %v", again.Sub(began))
	case <-time.After(3 * time.Minute):
		t.Error("the attempt was not picked up")
	}
}
