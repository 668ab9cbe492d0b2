package bridge

import (
	"context"
	"errors"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/askhook/askhook/openapi"
)

// impatient returns a client that, once a request has run out of time, fails
// the next ones at once for a moment. An event that makes several requests
// then loses only one wait to a hung service, and a waiter still tries again.
func impatient(service *openapi.ClientWithResponses) *openapi.ClientWithResponses {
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
	// last is the context of the latest request. It tells of a timeout even when
	// the reply hung after its headers.
	last context.Context
}

func (b *breaker) Do(req *http.Request) (*http.Response, error) {
	if !b.admit(req.Context()) {
		return nil, &net.OpError{Op: "dial", Net: "tcp", Err: errors.New("the service did not answer a moment ago")}
	}
	return b.next.Do(req)
}

func (b *breaker) admit(ctx context.Context) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.last != nil && errors.Is(b.last.Err(), context.DeadlineExceeded) {
		if deadline, _ := b.last.Deadline(); time.Since(deadline) < patience {
			return false
		}
	}
	b.last = ctx
	return true
}
