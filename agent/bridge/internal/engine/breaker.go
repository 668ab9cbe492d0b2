package engine

import (
	"context"
	"errors"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/askhook/askhook/openapi"
)

// withBreaker puts a circuit breaker in front of the service: for a second after
// a request has timed out, the next ones fail at once. So a step that makes several
// requests waits only once for a hung service, and a long wait still tries again.
func withBreaker(service *openapi.ClientWithResponses) *openapi.ClientWithResponses {
	if service == nil {
		return nil
	}
	client, ok := service.ClientInterface.(*openapi.Client)
	if !ok {
		return service
	}
	wrapped := *client
	wrapped.Client = &breaker{next: client.Client}
	return &openapi.ClientWithResponses{ClientInterface: &wrapped}
}

type breaker struct {
	next openapi.HttpRequestDoer

	mu sync.Mutex
	// last is the context of the latest request. Unlike the error of Do, it also
	// shows a timeout that came while the reply's body was being read.
	last context.Context
}

func (b *breaker) Do(req *http.Request) (*http.Response, error) {
	if admitted := b.admit(req.Context()); !admitted {
		return nil, &net.OpError{Op: "dial", Net: "tcp", Err: errors.New("the service did not answer a moment ago")}
	}
	return b.next.Do(req)
}

func (b *breaker) admit(ctx context.Context) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.last != nil && errors.Is(b.last.Err(), context.DeadlineExceeded) {
		if deadline, _ := b.last.Deadline(); time.Since(deadline) < serviceTimeout {
			return false
		}
	}
	b.last = ctx
	return true
}
