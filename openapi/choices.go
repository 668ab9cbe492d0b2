package openapi

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
)

const maxChoices = 4

var errNotAList = errors.New(`choices must be a list, such as ["Postgres", "SQLite"]`)

// ParseChoices normalises the choices of a question, which are a JSON list.
// A string is trimmed, and a number or a boolean is printed. An object gives the
// first of its label, description, text, title, name and value. Any other object
// or list gives the one value in it, or else its JSON, so that no choice
// vanishes for its shape. Blanks, nulls and repeats are dropped, and then the first
// four are kept. There is one description, which may be empty, for each label.
//
// Both results are nil for no input, for null and when no choice is left.
// Anything else that is not a list is an error.
func ParseChoices(list json.RawMessage) (labels, descriptions []string, err error) {
	if len(bytes.TrimSpace(list)) == 0 {
		return nil, nil, nil
	}
	var items []json.RawMessage
	if json.Unmarshal(list, &items) != nil {
		return nil, nil, errNotAList
	}
	for _, item := range items {
		label, description := parseChoice(item)
		if label == "" || slices.Contains(labels, label) {
			continue
		}
		labels, descriptions = append(labels, label), append(descriptions, description)
		if len(labels) == maxChoices {
			break
		}
	}
	return labels, descriptions, nil
}

func parseChoice(item json.RawMessage) (label, description string) {
	var object struct{ Label, Description, Text, Title, Name, Value json.RawMessage }
	_ = json.Unmarshal(item, &object) // Any other JSON has none of these.
	label, description = scalar(object.Label), scalar(object.Description)
	if label != "" {
		return label, description
	}
	if label = cmp.Or(description, scalar(object.Text), scalar(object.Title), scalar(object.Name), scalar(object.Value)); label != "" {
		return label, ""
	}
	switch values := scalarsIn(item); len(values) {
	case 0:
		return "", ""
	case 1:
		return values[0], ""
	}
	var compact bytes.Buffer
	_ = json.Compact(&compact, item) // It was decoded from JSON.
	return compact.String(), ""
}

// scalarsIn returns the values in item that are not blank, in no order. It
// looks two levels down, and takes whatever is deeper as one value.
func scalarsIn(item json.RawMessage) (values []string) {
	for _, child := range children(item) {
		for _, value := range children(child) {
			if text := scalar(value); text != "" {
				values = append(values, text)
			} else if value[0] == '[' || value[0] == '{' {
				values = append(values, string(value))
			}
		}
	}
	return values
}

// children returns the values of an object or a list. Any other JSON is its own child.
func children(value json.RawMessage) []json.RawMessage {
	var list []json.RawMessage
	if json.Unmarshal(value, &list) == nil {
		return list
	}
	var object map[string]json.RawMessage
	if json.Unmarshal(value, &object) == nil {
		return slices.Collect(maps.Values(object))
	}
	return []json.RawMessage{value}
}

// scalar returns a JSON string, number or boolean as text, and "" for the rest.
func scalar(value json.RawMessage) string {
	var text string
	if json.Unmarshal(value, &text) == nil {
		return strings.TrimSpace(text)
	}
	if len(value) == 0 || value[0] == '[' || value[0] == '{' {
		return ""
	}
	return string(value)
}
