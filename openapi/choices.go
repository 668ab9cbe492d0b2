package openapi

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"
)

const maxChoices = 4

var errNotAList = errors.New(`choices must be a list, such as ["Postgres", "SQLite"]`)

// ParseChoices normalises the choices of a question, which are a JSON list.
// A string is trimmed, a number or a boolean is
// printed, and an object gives the first of its label, description, text and
// title. Blanks, nulls and repeats are dropped, and then the first four are
// kept. There is one description, which may be empty, for each label.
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
	var object map[string]json.RawMessage
	if json.Unmarshal(item, &object) != nil {
		return scalar(item), ""
	}
	label, description = scalar(object["label"]), scalar(object["description"])
	if label != "" {
		return label, description
	}
	return cmp.Or(description, scalar(object["text"]), scalar(object["title"])), ""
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
