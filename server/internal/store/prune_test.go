package store_test

import (
	"testing"
	"time"

	"github.com/askhook/askhook/openapi"
	"github.com/askhook/askhook/server/internal/store"
	"github.com/askhook/askhook/webhook"
)

func TestPruningRemovesOldHistoryButNothingPendingOrRecent(t *testing.T) {
	r := newRig(t)
	e := r.addEndpoint("a.*")
	r.publish("a.pending")
	pending, settled := r.ask(openapi.Question{}), r.ask(openapi.Question{})
	r.answer(settled, "x")
	r.write(func(tx *store.Tx) {
		for range 1100 { // More than two of pruning's writes take.
			tx.AddDelivery(tx.AddEvent("a.done", "", []byte("{}")), e.ID, openapi.DeliveryDelivered)
		}
	})
	r.writeLater(2*time.Hour, func(tx *store.Tx) { tx.AddEvent("b.recent", "", []byte("{}")) })

	r.check(r.Prune(t.Context(), store.Now().Add(time.Hour)))
	r.want("events", r.eventTypes(store.EventFilter{}), "[a.pending on_clarify b.recent]")
	r.want("deliveries", r.statuses(e), "[pending]")
	r.want("the pending question", must(r.Question(t.Context(), pending.ID)).Status, openapi.QuestionPending)
	_, err := r.Question(t.Context(), settled.ID)
	r.want("the settled one", err, store.ErrNotFound)
}

func TestEventsFromAFastClockDoNotHoldUpPruning(t *testing.T) {
	r := newRig(t)
	const ahead = 100
	r.writeLater(365*24*time.Hour, func(tx *store.Tx) {
		for range ahead {
			tx.AddEvent("a.ahead", "", []byte("{}"))
		}
	})
	r.publish("a.old")
	r.check(r.Prune(t.Context(), store.Now().Add(time.Hour)))
	r.want("events left", r.CountRows("events"), ahead)
}

func TestAPrunedEventsSeqIsNotUsedAgain(t *testing.T) {
	r := newRig(t)
	pruned := r.publish("a.b")
	r.check(r.Prune(t.Context(), store.Now().Add(time.Hour)))
	r.reopen()
	r.want("the next seq", r.publish("a.b").Seq, 2)
	r.want("where a stream resumes", must(r.PositionOf(t.Context(), pruned.ID)).Seq, 0)
}

func TestOneWriteOfPruningRemovesABoundedAmount(t *testing.T) {
	for name, c := range map[string]struct{ events, bytes, deliveries, attempts, wantWrites int }{
		"many endpoints": {events: 12, bytes: 2, deliveries: 1000, wantWrites: 6},
		"many attempts":  {events: 1, bytes: 2, deliveries: 10, attempts: 1300, wantWrites: 4},
		"large events":   {events: 24, bytes: 1 << 20, wantWrites: 3},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			e := r.addEndpoint("a.*")
			r.write(func(tx *store.Tx) {
				for range c.events {
					event := tx.AddEvent("a.b", "", make([]byte, c.bytes))
					for range c.deliveries {
						seq := tx.AddDelivery(event, e.ID, openapi.DeliveryDelivered)
						for i := range c.attempts {
							tx.LogAttempt(seq, webhook.Attempt{Started: tx.Now.Add(time.Duration(i) * time.Second)})
						}
					}
				}
			})
			writes := 0
			r.OnCommit(func([]*store.Event, []store.Job) { writes++ })
			r.check(r.Prune(t.Context(), store.Now().Add(time.Hour)))
			r.want("events", r.eventTypes(store.EventFilter{}), "[]")
			r.want("rows left", r.CountRows("deliveries")+r.CountRows("attempts"), 0)

			withHistory := writes
			r.check(r.Prune(t.Context(), store.Now().Add(time.Hour)))
			if got := withHistory - (writes - withHistory); got < c.wantWrites {
				t.Errorf("the history went in %d writes, want at least %d", got, c.wantWrites)
			}
		})
	}
}

func TestAnIdempotencyKeyHoldsForItsDayWhateverIsPruned(t *testing.T) {
	r := newRig(t)
	// once makes a keyed request at a time from now, and returns the id that it gives.
	once := func(key string, at time.Duration, id string) (got string) {
		r.writeLater(at, func(tx *store.Tx) {
			got = must(tx.Idempotent(store.NewIdempotencyKey(key, nil), func() (string, error) { return id, nil }))
		})
		return got
	}
	keyed, expired, event := r.ask(openapi.Question{}), r.ask(openapi.Question{}), r.publish("a.b")
	once("question", 0, keyed.ID)
	once("old question", -25*time.Hour, expired.ID)
	once("event", 0, event.ID)
	r.answer(keyed, "yes")
	r.answer(expired, "no")

	r.check(r.Prune(t.Context(), store.Now().Add(time.Second)))
	r.want("the repeated event", once("event", 0, "another"), event.ID)
	r.want("the repeated question", must(r.Question(t.Context(), once("question", 0, "another"))).Answer.Text, "yes")
	_, err := r.Question(t.Context(), expired.ID)
	r.want("the question whose key has expired", err, store.ErrNotFound)
}
