package openapi

import "github.com/askhook/askhook/openapi/display"

// Visible returns an agent's text as a person should see it: see [display.Visible].
func Visible(text string) string { return display.Visible(text) }
