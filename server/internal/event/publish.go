package event

import (
	"bytes"
	"context"
	"encoding/json"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/askhook/askhook/openapi"
	"github.com/askhook/askhook/server/internal/problem"
	"github.com/askhook/askhook/server/internal/store"
)

// Publish checks a caller's event, stores it with its deliveries, and returns its id.
func Publish(ctx context.Context, s *store.Store, e openapi.NewEvent, key store.IdempotencyKey) (id string, err error) {
	b, known := findBuiltin(e.Type)
	switch {
	case b.refusal != "":
		return "", problem.Invalid("type", "%s %s", e.Type, b.refusal)
	case !known && !isDotted(e.Type):
		return "", unknownType("type", e.Type)
	}
	data, sessionID, err := ParseData(e.Type, e.Data)
	if err != nil {
		return "", err
	}
	err = s.Write(ctx, func(tx *store.Tx) (err error) {
		id, err = tx.Idempotent(key, func() (string, error) { return tx.Publish(e.Type, sessionID, data).ID, nil })
		return err
	})
	return id, err
}

// ParseData checks a caller's data against its type's schema, if there is one. It returns
// the data to store, with {} for none, and its session_id if that is a string.
func ParseData(eventType string, data json.RawMessage) (_ json.RawMessage, sessionID string, err error) {
	if len(data) == 0 || string(data) == "null" {
		data = json.RawMessage("{}")
	}
	if b, _ := findBuiltin(eventType); b.check != nil {
		err = b.check(data)
	}
	var fields struct {
		SessionID string `json:"session_id"`
	}
	if bytes.Contains(data, []byte(`"session_id"`)) {
		_ = unmarshalLenient(data, &fields) // A custom event may give session_id any type.
	}
	return data, fields.SessionID, err
}

// checkFields refuses data in which one of T's fields has the wrong type. Other fields pass.
func checkFields[T any](data json.RawMessage) error {
	return problem.WrongType("data.", unmarshalLenient(data, new(T)))
}

// unmarshalLenient accepts repeated names and invalid UTF-8, as an event's data may hold both.
func unmarshalLenient(data json.RawMessage, fields any) error {
	return jsonv2.Unmarshal(data, fields, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}
