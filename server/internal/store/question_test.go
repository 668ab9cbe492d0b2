package store_test

import (
	"testing"
	"time"

	"github.com/askhook/askhook/openapi"
	"github.com/askhook/askhook/server/internal/store"
)

func TestQuestionsAreCountedAndListedInTheOrderOfTheirSettling(t *testing.T) {
	r := newRig(t)
	first, second, _ := r.ask(openapi.Question{}), r.ask(openapi.Question{}), r.ask(openapi.Question{})
	r.answer(second, "x")
	r.answer(first, "x")
	r.reopen()

	r.want("settled", must(r.SettledAfter(t.Context(), 0)), []store.Position{{Seq: 4, ID: second.ID}, {Seq: 5, ID: first.ID}})
	r.want("settled later", len(must(r.SettledAfter(t.Context(), 4))), 1)
	r.want("pending", must(r.Revision(t.Context())).PendingQuestions, 1)
	for seq, want := range map[int64]bool{1: false, 3: true, 99: false} {
		r.want("is pending", must(r.QuestionIsPending(t.Context(), &store.Event{Seq: seq})), want)
	}
}

func TestQuestionsAreFoundByFilterAndLiteralSearch(t *testing.T) {
	r := newRig(t)
	r.ask(openapi.Question{Question: "100% sure?", Group: "g", SessionID: "s"})
	r.answer(r.ask(openapi.Question{Question: "1000 rows?", Group: "g", Ref: "r"}), "Äpfel")
	for filter, want := range map[store.QuestionFilter]string{
		{Group: "g"}:                      "100% sure?1000 rows?",
		{Group: "g", SessionID: "s"}:      "100% sure?",
		{Status: openapi.QuestionPending}: "100% sure?",
		{Ref: "r"}:                        "1000 rows?",
		{Search: "100%"}:                  "100% sure?",
		{Search: "10_0"}:                  "",
		{Search: "äPFEL"}:                 "1000 rows?",
	} {
		got := ""
		for _, q := range must(r.Questions(t.Context(), filter, all)).Items {
			got += q.Question.Question
		}
		r.want("found", []any{filter, got}, []any{filter, want})
	}
}

func TestALeaseEndsAfterItsLastHoldButNeverAfterTheExpiry(t *testing.T) {
	r := newRig(t)
	start := store.Now()
	q := openapi.Question{ID: "qst_1", Status: openapi.QuestionPending, LeaseSeconds: 10, ExpiresAt: new(start.Add(time.Hour))}
	for _, step := range []struct {
		what         string
		at, deadline time.Duration // in seconds from the start
		change       func(*store.Tx)
	}{
		{"asked", 0, 10, func(tx *store.Tx) { tx.AddQuestion(q, openapi.TypeClarify) }},
		{"a waits", 1, 71, func(tx *store.Tx) { tx.HoldLease(q.ID, "a", time.Minute) }},
		{"b waits less", 2, 71, func(tx *store.Tx) { tx.HoldLease(q.ID, "b", 30*time.Second) }},
		{"a leaves", 3, 42, func(tx *store.Tx) { tx.ReleaseLease(q.ID, "a") }},
		{"b leaves", 4, 14, func(tx *store.Tx) { tx.ReleaseLease(q.ID, "b") }},
		{"d waits", 5, 45, func(tx *store.Tx) { tx.HoldLease(q.ID, "d", 30*time.Second) }},
		{"d is renewed", 6, 76, func(tx *store.Tx) { tx.RenewHolds(q.ID, time.Minute) }},
		{"restarted", 100, 110, (*store.Tx).RestartLeases},
		{"c waits past the expiry", 101, 3600, func(tx *store.Tx) { tx.HoldLease(q.ID, "c", 2*time.Hour) }},
	} {
		r.write(func(tx *store.Tx) {
			tx.Now = start.Add(step.at * time.Second)
			step.change(tx)
		})
		r.want(step.what, must(r.NextDeadline(t.Context())).Sub(start), step.deadline*time.Second)
	}
	for later, want := range map[time.Duration]int{0: 0, 2 * time.Hour: 1} {
		r.writeLater(later, func(tx *store.Tx) { r.want("overdue", len(must(tx.Overdue(10))), want) })
	}
	r.answer(q, "x")
	r.want("a deadline once settled", must(r.NextDeadline(t.Context())), time.Time{})
}

func TestAStartDeletesHoldsUnlessTheyMayBeAnotherNodes(t *testing.T) {
	r := newRig(t)
	q := r.ask(openapi.Question{LeaseSeconds: 10})
	r.write(func(tx *store.Tx) { tx.HoldLease(q.ID, "waiter", time.Hour) })
	r.write(func(tx *store.Tx) {
		tx.DeleteStaleHolds()
		tx.RestartLeases()
	})
	r.want("still held", time.Until(must(r.NextDeadline(t.Context()))) > time.Minute, postgresURL != "")
}
