package store

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"
)

// An outage logs one error when the database stops answering, and one line when it answers again.
type outage struct {
	log  *slog.Logger
	ping func(context.Context) error

	pinging sync.Mutex
	began   atomic.Pointer[time.Time] // nil while the database answers
}

// confirm reports whether the database is down. Unless that is known already, it asks.
func (o *outage) confirm() bool {
	o.pinging.Lock()
	defer o.pinging.Unlock()
	if o.began.Load() != nil {
		return true
	}
	ctx, cancel := context.WithTimeout(context.Background(), connectTimeout)
	defer cancel()
	err := o.ping(ctx)
	if err != nil {
		o.began.Store(new(time.Now()))
		o.log.Error("cannot reach PostgreSQL; requests are refused and deliveries wait until it is back", "error", err)
	}
	return err != nil
}

// end notes that the database has answered.
func (o *outage) end() {
	if began := o.began.Swap(nil); began != nil {
		o.log.Info("PostgreSQL is back", "after", time.Since(*began).Round(time.Second))
	}
}

// An outageFilter drops the warnings and errors that only repeat that the database is down.
type outageFilter struct {
	slog.Handler
	outage *outage
	// aboutDatabase reports whether an outage would explain a record.
	aboutDatabase func(slog.Record) bool
}

func (f outageFilter) Handle(ctx context.Context, r slog.Record) error {
	if r.Level >= slog.LevelWarn && f.aboutDatabase(r) && f.outage.confirm() {
		return nil
	}
	return f.Handler.Handle(ctx, r)
}

func (f outageFilter) WithAttrs(attrs []slog.Attr) slog.Handler {
	f.Handler = f.Handler.WithAttrs(attrs)
	return f
}

func (f outageFilter) WithGroup(name string) slog.Handler {
	f.Handler = f.Handler.WithGroup(name)
	return f
}

// Logger returns the logger that the store was opened with, except that during an outage it drops
// each record whose error is [ErrUnavailable]. The store logs the outage itself.
func (s *Postgres) Logger() *slog.Logger { return s.outage.filter(holdsErrUnavailable) }

// RiverLogger is Logger for River, whose errors are only text. It drops them all during an outage.
func (s *Postgres) RiverLogger() *slog.Logger { return s.outage.filter(anyRecord) }

func (o *outage) filter(aboutDatabase func(slog.Record) bool) *slog.Logger {
	return slog.New(outageFilter{o.log.Handler(), o, aboutDatabase})
}

func anyRecord(slog.Record) bool { return true }

func holdsErrUnavailable(r slog.Record) bool {
	for attr := range r.Attrs {
		if err, ok := attr.Value.Any().(error); ok && errors.Is(err, ErrUnavailable) {
			return true
		}
	}
	return false
}
