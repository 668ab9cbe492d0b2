package cli

import (
	"io"

	"github.com/askhook/askhook/cmd/internal/config"
	"github.com/askhook/askhook/cmd/internal/home"
	"github.com/askhook/askhook/cmd/internal/terminal"
	"github.com/askhook/askhook/openapi"
)

// An env is what every command works with. It reads nothing until it is
// asked, so a command pays only for what it uses.
type env struct{ terminal.Streams }

// load finds the home and reads its settings, printing their warnings.
func (e *env) load() (home.Dir, config.Settings, error) {
	dir, err := home.Find()
	if err != nil {
		return "", config.Defaults(), err
	}
	settings, warnings, err := config.Load(dir)
	for _, warning := range warnings {
		e.Say("askhook: warning: %s", warning)
	}
	return dir, settings, err
}

// client returns a client that acts in the role. See [home.Dir.Client].
func (e *env) client(role openapi.Role) (*openapi.ClientWithResponses, error) {
	dir, err := home.Find()
	if err != nil {
		return nil, err
	}
	return dir.Client(role, "", config.CertFile)
}

// printJSON prints a result for --json.
func (e *env) printJSON(value any) error {
	text, err := encodeJSON(value, "  ")
	if err == nil {
		_, err = io.WriteString(e.Out, text)
	}
	return err
}
