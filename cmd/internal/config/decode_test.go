package config

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// Each of these is a form that a general YAML decoder refuses or reads otherwise.
func TestUnusualFormsKeepTheirMeaning(t *testing.T) {
	name := func(name string) func(*Settings) { return func(s *Settings) { s.Model.Name = name } }
	for text, change := range map[string]func(*Settings){
		"model: {name: 3.10}":                          name("3.10"),
		"model: {name: 0x1F}":                          name("0x1F"),
		"model: {name: True}":                          name("True"),
		"model: {name: !!bool maybe}":                  name("maybe"),
		"model:\n  name: |\n    a\n":                   name("a"),
		"model: {5: x, name: a}":                       name("a"),
		"model: {name: own, <<: {name: merged}}":       name("own"),
		"model: {<<: [{name: first}, {name: second}]}": name("first"),
		"model: {<<: ~, name: a}":                      name("a"),
		"model: {name: ~, <<: {name: merged}}":         name(""),
		"x: &a one\nmodel: {name: *a}\ny: &a two":      name("one"),
		"model.name: a":                                name(""),
		"---\nmodel: {name: a}\n---\n":                 name("a"),
		"model:\r  name: a\r":                          name("a"),
		"x: &a ~\nmodel: {api_key_env: *a}":            name(""),
		"agent: {max_verify_nudges: ' 1e1 '}":          func(s *Settings) { s.Agent.MaxVerifyNudges = 10 },
		"companion: {remind_after: Off}":               func(s *Settings) { s.Companion.RemindAfter = 0 },
		"retention: 1.5D 2h":                           func(s *Settings) { s.Retention = 38 * time.Hour },
		"public_url: https://example.com/hooks":        func(s *Settings) { s.PublicURL = "https://example.com/hooks" },
		"hooks: {pre_verify: [{command: a, timeout: .5}]}": func(s *Settings) {
			s.Hooks = Hooks{"pre_verify": {{Command: "a", Timeout: time.Second / 2}}}
		},
		"mcp_servers: {a.b: {command: c, args: [007, ~], env: {1.10: 2.50, null: x}}}": func(s *Settings) {
			s.MCPServers = map[string]MCPServer{"a.b": {Command: "c", Args: []string{"007", ""}, Env: map[string]string{"1.10": "2.50", "null": "x"}}}
		},
	} {
		want := Defaults()
		change(&want)
		got, _, err := Load(homeWith(t, text))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%q: error %v (-want +got):\n%s", text, err, diff)
		}
	}
}
