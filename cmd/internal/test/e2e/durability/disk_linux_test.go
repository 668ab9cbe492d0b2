package durability

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/askhook/askhook/cmd/internal/test/rig"
	"github.com/askhook/askhook/openapi"
)

// A limit on the size of its files is like a full disk, and needs no root.
func TestFilesThatCannotGrowAreRefusedHonestly(t *testing.T) {
	t.Parallel()
	service := rig.Serve(t)
	var limit unix.Rlimit
	rig.Check(t, unix.Prlimit(service.Process.PID(), unix.RLIMIT_FSIZE, nil, &limit))
	setLimit := func(bytes uint64) {
		rig.Check(t, unix.Prlimit(service.Process.PID(), unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: limit.Max}, nil))
	}
	runOutOfSpace(t, service, "limit on a file's size",
		func() { setLimit(uint64(rig.Must(os.Stat(service.Path("askhook.db-wal")))(t).Size()) + 1<<20) },
		func() { setLimit(limit.Cur) })
}

// runOutOfSpace publishes from fill until the service refuses, and then shows
// that after free it works again, having kept exactly what it acknowledged.
func runOutOfSpace(t *testing.T, service *rig.Service, cause string, fill, free func()) {
	// The receiver holds its replies until the disk is full, so that they cannot be recorded.
	full, release := context.WithCancel(t.Context())
	defer release()
	receiver := rig.NewReceiver(t, func(http.ResponseWriter, *http.Request) { <-full.Done() })
	endpoint := service.Subscribe(openapi.EndpointSettings{URL: receiver.URL, Events: []string{"disk.*"}})
	question := service.Ask(openapi.NewQuestion{Question: "Go on?"})

	var acknowledged []string
	publish := func(bytes int) error {
		data := json.RawMessage(`{"pad":"` + strings.Repeat("x", bytes) + `"}`)
		reply, err := service.Agent.PublishWithResponse(t.Context(), nil, openapi.NewEvent{Type: "disk.filler", Data: data})
		if err == nil {
			acknowledged = append(acknowledged, reply.JSON202.ID)
		} else {
			want503(t, err, cause)
		}
		return err
	}
	fill()
	for _, bytes := range []int{100_000, 5000, 0} {
		for publish(bytes) == nil {
			if len(acknowledged) > 20_000 {
				t.Fatal("the disk never filled")
			}
		}
	}
	release()
	_, err := service.Admin.AnswerQuestionWithResponse(t.Context(), question.ID, openapi.NewAnswer{Text: strings.Repeat("한", 32_000)})
	want503(t, err, cause)
	if status := service.Question(question.ID).Status; status != openapi.QuestionPending {
		t.Errorf("after a refused answer the question is %s", status)
	}

	time.Sleep(100 * time.Millisecond) // not a wait for anything: time for the lane to meet the full disk
	free()
	rig.Eventually(t, "the service to recover by itself", func() bool { return publish(100_000) == nil })
	service.Answer(question.ID, openapi.NewAnswer{Text: "Yes"})
	awaitArrival(t, receiver, acknowledged)
	rig.Eventually(t, "the backlog to drain", func() bool {
		return rig.Must(service.Admin.GetEndpointWithResponse(t.Context(), endpoint.ID))(t).JSON200.Health.Backlog == 0
	})
	arrived := map[string]bool{}
	for _, request := range receiver.Requests() {
		arrived[request.Event.ID] = true
	}
	if len(arrived) != len(acknowledged) {
		t.Errorf("%d events arrived, and %d were acknowledged", len(arrived), len(acknowledged))
	}

	service.Kill()
	service.Restart()
	for _, id := range acknowledged {
		rig.Must(service.Admin.GetEventWithResponse(t.Context(), id))(t)
	}
}

func want503(t *testing.T, err error, cause string) {
	t.Helper()
	if problem, ok := errors.AsType[*openapi.Problem](err); !ok || problem.Status != http.StatusServiceUnavailable || !strings.Contains(problem.Detail, cause) {
		t.Fatalf("got %#v, want a 503 that mentions %q", err, cause)
	}
}
