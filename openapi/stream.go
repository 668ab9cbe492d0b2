package openapi

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"time"
)

const (
	// maxStreamLine has room for the largest event.
	maxStreamLine = 8 << 20
	// streamSilence is three of the service's keep-alive intervals.
	streamSilence = 75 * time.Second
)

// A Stream is one open connection to /v1/stream.
type Stream struct {
	body   io.Closer
	lines  *bufio.Scanner
	lastID string
}

// OpenStream connects to the event stream. Every event committed after it
// returns will arrive. To go on after a break with no gap, open another with
// [Stream.LastEventID].
func (c *ClientWithResponses) OpenStream(ctx context.Context, params StreamEventsParams) (*Stream, error) {
	resp, err := c.StreamEvents(ctx, &params) //nolint:bodyclose // Stream.Close closes it.
	if err != nil {
		return nil, err
	}
	lines := bufio.NewScanner(resp.Body)
	lines.Buffer(nil, maxStreamLine)
	return &Stream{body: resp.Body, lines: lines, lastID: params.LastEventID}, nil
}

// Next waits for an event. It fails when the connection ends or falls silent.
func (s *Stream) Next() (Event, error) {
	watchdog := time.AfterFunc(streamSilence, func() { _ = s.body.Close() })
	defer watchdog.Stop()

	id, data := s.lastID, []byte(nil)
	for s.lines.Scan() {
		watchdog.Reset(streamSilence)
		line := s.lines.Bytes()
		if value, ok := bytes.CutPrefix(line, []byte("id: ")); ok {
			id = string(value)
		} else if value, ok := bytes.CutPrefix(line, []byte("data: ")); ok {
			data = append(data, value...)
		} else if len(line) == 0 {
			s.lastID = id
			if data != nil {
				return decodeEvent(data)
			}
		}
	}
	if err := s.lines.Err(); err != nil {
		return Event{}, fmt.Errorf("read the event stream: %w", err)
	}
	return Event{}, io.EOF
}

// LastEventID returns the place up to which the stream has been read.
func (s *Stream) LastEventID() string { return s.lastID }

// Close ends the connection.
func (s *Stream) Close() error { return s.body.Close() }

func decodeEvent(data []byte) (Event, error) {
	var event Event
	if err := json.Unmarshal(data, &event); err != nil {
		return Event{}, fmt.Errorf("read the event stream: %w", err)
	}
	return event, nil
}
