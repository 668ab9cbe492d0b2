package store_test

import (
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/askhook/askhook/server/internal/store"
)

func TestACursorMissesNothingWhileOthersWrite(t *testing.T) {
	r := newRig(t)
	const writers, each = 8, 25
	nodes := []*store.Store{r.Store}
	if postgresURL != "" {
		nodes = append(nodes, r.open())
		defer nodes[1].Close()
	}
	var writes sync.WaitGroup
	defer writes.Wait()
	for i := range writers {
		writes.Go(func() {
			for range each {
				if err := nodes[i%len(nodes)].Write(t.Context(), publishing("a.b", nil)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	for after := int64(0); after < writers*each; {
		_, changed := r.Watch(store.EventsTopic)
		page := must(r.Events(t.Context(), store.EventFilter{}, store.Range{After: after, Limit: 7}))
		for _, e := range page.Items {
			after++
			if e.Seq != after {
				t.Fatalf("read seq %d where %d belongs", e.Seq, after)
			}
		}
		if len(page.Items) == 0 {
			select {
			case <-changed:
			case <-time.After(time.Minute):
				t.Fatalf("nothing came after seq %d", after)
			}
		}
	}
}

func TestAPageEndsAtItsLimitOrItsSize(t *testing.T) {
	r := newRig(t)
	r.write(func(tx *store.Tx) {
		for range 6 {
			tx.AddEvent("a.b", "", make([]byte, 1<<20))
		}
	})
	for span, want := range map[store.Range][2]int{ // items, and the next cursor
		{Limit: 2}:                              {2, 2},
		{Limit: 2, After: 4}:                    {2, 0},
		{Limit: 2, After: 5, NewestFirst: true}: {2, 3},
		{Limit: 100}:                            {4, 4},
	} {
		page := must(r.Events(t.Context(), store.EventFilter{}, span))
		r.want("items and cursor", []any{span, len(page.Items), page.Next}, []any{span, want[0], want[1]})
	}
}

func TestEventsAreSelectedByPatternAndByAnySessionID(t *testing.T) {
	r := newRig(t)
	odd := "nul\x00, \xff and " + strings.Repeat("é", 5000)
	r.write(func(tx *store.Tx) {
		tx.AddEvent("build.done", odd, []byte("{}"))
		tx.AddEvent("builder.done", "s", []byte("{}"))
		tx.AddEvent("a.b", "", []byte("{}"))
	})
	r.want("by pattern", r.eventTypes(store.EventFilter{Types: store.Patterns{"build.*", "a.b"}}), "[build.done a.b]")
	r.want("by session", r.eventTypes(store.EventFilter{SessionID: odd}), "[build.done]")
	r.want("up to a seq", r.eventTypes(store.EventFilter{UpTo: 2}), "[build.done builder.done]")
}

func TestAnIdempotencyKeyGivesItsFirstResultForADay(t *testing.T) {
	r := newRig(t)
	use := func(later time.Duration, key store.IdempotencyKey, result string, refusal error) (id string, err error) {
		r.writeLater(later, func(tx *store.Tx) {
			id, err = tx.Idempotent(key, func() (string, error) { return result, refusal })
		})
		return id, err
	}
	key := store.NewIdempotencyKey("key", []byte("request"))
	_, err := use(0, key, "refused", errRefused)
	r.want("a refusal", err, errRefused)
	r.want("the first use", must(use(0, key, "first", nil)), "first")
	r.reopen()
	r.want("a repeat", must(use(23*time.Hour, key, "second", nil)), "first")
	if _, err := use(0, store.NewIdempotencyKey("key", []byte("other")), "third", nil); !errors.Is(err, store.ErrKeyReused) {
		t.Errorf("another request got %v", err)
	}
	r.want("after a day", must(use(25*time.Hour, key, "fourth", nil)), "fourth")
	for _, result := range []string{"one", "two"} {
		r.want("with no key", must(use(0, store.IdempotencyKey{}, result, nil)), result)
	}
}

func TestAnIdempotencyKeyHoldsWithinOneBatch(t *testing.T) {
	r := newRig(t)
	once := func(tx *store.Tx) error {
		_, err := tx.Idempotent(store.NewIdempotencyKey("key", nil), func() (string, error) { return "id", publishing("a.b", nil)(tx) })
		return err
	}
	r.check(errors.Join(r.inOneBatch(once, once)...))
	r.want("events", r.eventTypes(store.EventFilter{}), "[a.b]")
}
