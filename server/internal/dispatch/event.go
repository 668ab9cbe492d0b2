package dispatch

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/askhook/askhook/openapi"
	"github.com/askhook/askhook/server/internal/problem"
	"github.com/askhook/askhook/server/internal/store"
)

// A builtin is an event type that askhook defines.
type builtin struct {
	name string
	// source says where it comes from, if not from POST /v1/events.
	source string
	// check refuses data that does not fit the type's schema.
	check func(json.RawMessage) error
}

const (
	fromQuestions = "comes only from questions: use POST /v1/questions"
	fromService   = "comes only from the service"
)

var builtins = [...]builtin{
	{name: openapi.TypeClarify, source: fromQuestions},
	{name: openapi.TypeClarifyResolved, source: fromQuestions},
	{name: openapi.TypeApproval, source: fromQuestions},
	{name: openapi.TypeApprovalResolved, source: fromQuestions},
	{name: openapi.TypePreVerify, source: "is a decision: use POST /v1/decisions"},
	{name: openapi.TypeEndpointTest, source: fromService},
	{name: openapi.TypeEndpointDisabled, source: fromService},
	{name: openapi.TypePreCommand, check: fits[openapi.CommandData]},
	{name: openapi.TypeSessionStart, check: fits[openapi.SessionData]},
	{name: openapi.TypeSessionEnd, check: fits[openapi.SessionData]},
	{name: openapi.TypeTurnEnd, check: fits[openapi.TurnEndData]},
}

// Publish stores an event and its deliveries, and returns the event's id.
func (d *Dispatcher) Publish(ctx context.Context, e openapi.NewEvent, key store.Key) (id string, err error) {
	data := orEmpty(e.Data)
	if err := checkPublishable(e.Type, data); err != nil {
		return "", err
	}
	session := sessionOf(data)
	err = d.Store.Write(ctx, func(tx *store.Tx) (err error) {
		id, err = tx.Once(key, func() (string, error) { return tx.Publish(e.Type, session, data).ID, nil })
		return err
	})
	return id, err
}

func checkPublishable(eventType string, data json.RawMessage) error {
	b, found := findBuiltin(eventType)
	switch {
	case found && b.source != "":
		return problem.Invalid("type", "%s %s", eventType, b.source)
	case found:
		return b.check(data)
	case !isDotted(eventType):
		return unknownType("type", eventType)
	}
	return nil
}

// ParsePatterns checks the names and patterns that a field selects events with.
func ParsePatterns(field string, texts []string) (store.Patterns, error) {
	patterns := make(store.Patterns, 0, len(texts))
	for _, text := range texts {
		pattern := strings.TrimSpace(text)
		_, known := findBuiltin(pattern)
		prefix, open := strings.CutSuffix(pattern, ".*")
		if !known && pattern != "*" && !isDotted(pattern) && (!open || !isDotted(prefix+".x")) {
			return nil, unknownType(field, pattern)
		}
		if !slices.Contains(patterns, pattern) {
			patterns = append(patterns, pattern)
		}
	}
	return patterns, nil
}

func findBuiltin(name string) (builtin, bool) {
	if i := slices.IndexFunc(builtins[:], func(b builtin) bool { return b.name == name }); i >= 0 {
		return builtins[i], true
	}
	return builtin{}, false
}

// isDotted reports whether name is two or more words with dots between them.
func isDotted(name string) bool {
	const wordCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	for word := range strings.SplitSeq(name, ".") {
		if word == "" || strings.Trim(word, wordCharacters) != "" {
			return false
		}
	}
	return strings.Contains(name, ".")
}

func unknownType(field, name string) error {
	const advice = "%.80q is not an event type. One of your own is dotted words of letters, digits, _ and -, such as build.finished"
	distance := func(b builtin) int { return levenshtein.ComputeDistance(strings.ToLower(name), b.name) }
	nearest := slices.MinFunc(builtins[:], func(a, b builtin) int { return distance(a) - distance(b) })
	if distance(nearest) > len(nearest.name)/3 {
		return problem.Invalid(field, advice, name)
	}
	return problem.Invalid(field, advice+". Did you mean %s?", name, nearest.name)
}

// fits refuses data in which one of T's fields has the wrong type. Other fields pass.
func fits[T any](data json.RawMessage) error {
	var typed T
	return problem.WrongType("data.", peek(data, &typed))
}

// peek reads some fields of data, which need be no more than JSON.
func peek(data json.RawMessage, fields any) error {
	return jsonv2.Unmarshal(data, fields, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// sessionOf returns data's session_id, if that is a string.
func sessionOf(data json.RawMessage) string {
	var fields struct {
		SessionID string `json:"session_id"`
	}
	if bytes.Contains(data, []byte(`"session_id"`)) {
		_ = peek(data, &fields) // A custom event may use the name for anything.
	}
	return fields.SessionID
}

func orEmpty(data json.RawMessage) json.RawMessage {
	if len(data) == 0 || string(data) == "null" {
		return json.RawMessage("{}")
	}
	return data
}
