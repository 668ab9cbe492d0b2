package store_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/askhook/askhook/openapi"
	"github.com/askhook/askhook/server/internal/store"
	"github.com/askhook/askhook/webhook"
)

func TestAScanStopsWaitingWhenItsRequestEnds(t *testing.T) {
	r := newRig(t)
	defer r.TakeEveryScan()()
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if _, err := r.Events(ctx, store.EventFilter{}, all); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v, want the context's error", err)
	}
}

func TestAPageOfDeliveriesEndsEarlyWhenTheirAttemptsAreLarge(t *testing.T) {
	r := newRig(t)
	r.write(func(tx *store.Tx) {
		for range 3 {
			seq := tx.AddDelivery(tx.AddEvent("a.b", "", []byte("{}")), "ep_1", openapi.DeliveryFailed)
			tx.LogAttempt(seq, webhook.Attempt{Started: tx.Now, Excerpt: "ten bytes."})
		}
	})
	first := must(r.Deliveries(t.Context(), store.DeliveryFilter{}, store.Range{Limit: 10, Bytes: 20}))
	rest := must(r.Deliveries(t.Context(), store.DeliveryFilter{}, store.Range{After: first.Next, Limit: 10, Bytes: 20}))
	r.want("the pages' lengths", []int{len(first.Items), len(rest.Items)}, "[2 1]")
	r.want("the last page's cursor", rest.Next, 0)
}
