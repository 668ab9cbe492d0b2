package api

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/oklog/ulid/v2"

	"github.com/askhook/askhook/server/internal/event"
	"github.com/askhook/askhook/server/internal/problem"
	"github.com/askhook/askhook/server/internal/store"
)

const (
	keepAliveInterval = 25 * time.Second
	// A reader that takes nothing for this long is dropped.
	streamWriteTimeout = 10 * time.Second
	streamPage         = 200
)

// StreamEvents follows the events.
func (a *API) StreamEvents(ctx context.Context, r StreamEventsRequestObject) (StreamEventsResponseObject, error) {
	types, err := patternsIn("types", r.Params.Types)
	if err != nil {
		return nil, err
	}
	if callerOf(ctx).Role == responder {
		types, err = forResponder(types)
		if err != nil {
			return nil, err
		}
	}
	from, err := a.startOfStream(ctx, r.Params.LastEventID)
	return stream{api: a, ctx: ctx, types: types, from: from}, err
}

func forResponder(wanted store.Patterns) (store.Patterns, error) {
	allowed := event.ResponderTypes()
	if len(wanted) == 0 {
		return allowed, nil
	}
	types := slices.DeleteFunc(slices.Clone(allowed), func(t string) bool { return !wanted.Match(t) })
	if len(types) == 0 {
		return nil, problem.New(http.StatusForbidden, "forbidden", "A responder may follow only %s. Use an admin token for other events.", joinOr(allowed))
	}
	return types, nil
}

func (a *API) startOfStream(ctx context.Context, lastEventID string) (store.Position, error) {
	if lastEventID == "" {
		return a.Store.LastPosition(ctx)
	}
	text, prefixed := strings.CutPrefix(lastEventID, "evt_")
	if _, err := ulid.ParseStrict(text); err != nil || !prefixed {
		return store.Position{}, problem.Invalid("Last-Event-ID", "must be an event's id. Leave it out to start from now")
	}
	return a.Store.PositionOf(ctx, lastEventID)
}

// A stream reads the events from the store at its client's pace, so it skips none, and a slow
// client delays no other.
type stream struct {
	api   *API
	ctx   context.Context
	types store.Patterns
	from  store.Position
}

func (s stream) VisitStreamEventsResponse(w http.ResponseWriter) error {
	ctx, stop := s.api.longRequestContext(s.ctx)
	defer stop()
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Accel-Buffering", "no")
	w.WriteHeader(http.StatusOK)

	err := send(w, []byte(": askhook\nretry: 1000\nid: "+s.from.ID+"\n\n"))
	keepAlive := time.NewTicker(keepAliveInterval)
	defer keepAlive.Stop()
	for seq := s.from.Seq; err == nil; {
		latest, changed := s.api.Store.Watch(store.EventsTopic)
		if seq < latest {
			seq, err = s.sendPage(ctx, w, seq, latest)
			continue
		}
		select {
		case <-changed:
		case <-keepAlive.C:
			err = send(w, []byte(": alive\n\n"))
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	return err
}

// sendPage sends events from after one seq up to another, and returns how far it got.
func (s stream) sendPage(ctx context.Context, w http.ResponseWriter, after, upTo int64) (int64, error) {
	page, err := s.api.Store.Events(ctx, store.EventFilter{Types: s.types, UpTo: upTo}, store.Range{After: after, Limit: streamPage})
	var frame bytes.Buffer
	for i := 0; i < len(page.Items) && err == nil; i++ {
		frame.Reset()
		frame.WriteString("id: " + page.Items[i].ID + "\ndata: ")
		err = json.Compact(&frame, rawEvent{page.Items[i]}.body()) // A line break would end the data field.
		if err == nil {
			err = send(w, append(frame.Bytes(), "\n\n"...))
		}
	}
	if page.Next != 0 {
		return page.Next, err
	}
	return upTo, err
}

func send(w http.ResponseWriter, frame []byte) error {
	control := http.NewResponseController(w)
	_ = control.SetWriteDeadline(time.Now().Add(streamWriteTimeout)) // The write reports a dead connection.
	if _, err := w.Write(frame); err != nil {
		return err
	}
	if err := control.Flush(); err != nil {
		return err
	}
	// Clear the deadline, or HTTP/2 would end an idle stream when it passes.
	return control.SetWriteDeadline(time.Time{})
}
