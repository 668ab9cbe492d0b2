package clarify

import (
	"encoding/json"

	"github.com/askhook/askhook/openapi"
)

// Choices normalises a JSON list of choices as the service does: see
// [openapi.ParseChoices].
func Choices(list json.RawMessage) (labels, descriptions []string, err error) {
	return openapi.ParseChoices(list)
}

// encodeChoices is the inverse of Choices.
func encodeChoices(labels, descriptions []string) json.RawMessage {
	if len(labels) == 0 {
		return nil
	}
	items := make([]any, len(labels))
	for i, label := range labels {
		items[i] = label
		if i < len(descriptions) && descriptions[i] != "" {
			items[i] = map[string]string{"label": label, "description": descriptions[i]}
		}
	}
	list, _ := json.Marshal(items) // strings always encode
	return list
}
