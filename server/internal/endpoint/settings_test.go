package endpoint

import (
	"testing"

	"github.com/askhook/askhook/openapi"
	"github.com/askhook/askhook/server/internal/store"
	"github.com/askhook/askhook/webhook"
)

func TestANewURLHasItsFormatGuessedUnlessOneWasChosen(t *testing.T) {
	const slack, other = "https://hooks.slack.com/services/T/B/X", "https://example.com/hook"
	for _, c := range []struct {
		url, format string
		change      openapi.EndpointSettings
		want        string
	}{
		{slack, "slack", openapi.EndpointSettings{URL: other}, "standard"},
		{other, "standard", openapi.EndpointSettings{URL: slack}, "slack"},
		{other, "hermes", openapi.EndpointSettings{URL: slack}, "hermes"},
		{slack, "slack", openapi.EndpointSettings{URL: other, Format: "slack"}, "slack"},
	} {
		e := store.Endpoint{URL: c.url, Format: c.format}
		if err := applyURL(&e, c.change, webhook.Guard{}); err != nil || e.Format != c.want {
			t.Errorf("%s as %s, changed to %s: the format is %s (%v), want %s", c.url, c.format, c.change.URL, e.Format, err, c.want)
		}
	}
}
