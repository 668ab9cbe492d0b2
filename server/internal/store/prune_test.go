package store_test

import (
	"testing"
	"time"

	"github.com/askhook/askhook/openapi"
	"github.com/askhook/askhook/server/internal/store"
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

func TestAPrunedEventsSeqIsNotUsedAgain(t *testing.T) {
	r := newRig(t)
	pruned := r.publish("a.b")
	r.check(r.Prune(t.Context(), store.Now().Add(time.Hour)))
	r.reopen()
	r.want("the next seq", r.publish("a.b").Seq, 2)
	r.want("where a stream resumes", must(r.PositionOf(t.Context(), pruned.ID)).Seq, 0)
}
