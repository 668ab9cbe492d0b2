package config

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

const (
	mustBeURL      = "must be a URL that starts with http:// or https://"
	mustNotBeBlank = "must not be missing or blank"
)

// validate adds a fault for each broken rule. No message repeats a value that
// could hold a secret. The rules are plain code because every hook loads the
// settings, and importing a validation library would slow each one's start.
func (d *decoder) validate() {
	s := d.settings
	if err := CheckListen(s.Listen); err != nil {
		d.require(false, "listen", err.Error())
	}
	d.require(isURLOrEmpty(s.PublicURL), "public_url", mustBeURL)
	if err := CheckDatabase(s.Database); err != nil {
		d.require(s.Database == "", "database", err.Error())
	}
	d.require(s.TLS.Cert != "" || s.TLS.Key == "", "tls.cert", "is needed too, since key is set")
	d.require(s.TLS.Key != "" || s.TLS.Cert == "", "tls.key", "is needed too, since cert is set")
	d.require(s.Retention > 0, "retention", "must be more than zero")
	d.require(isURLOrEmpty(s.Model.BaseURL), "model.base_url", mustBeURL)
	d.require(isVariableName(s.Model.APIKeyEnv), "model.api_key_env", "must be the name of an environment variable, such as OPENAI_API_KEY, and not the key itself")
	d.require(s.Agent.MaxVerifyNudges >= 0, "agent.max_verify_nudges", fmt.Sprintf("must be 0 or more, not %d", s.Agent.MaxVerifyNudges))
	d.validateCommands("agent.verify_commands", s.Agent.VerifyCommands)
	d.validateCommands("agent.allow_commands", s.Agent.AllowCommands)
	policy := s.Gateway.BusyPolicy
	d.require(policy == "queue" || policy == "reject", "gateway.busy_policy", fmt.Sprintf("must be queue or reject, not %q", policy))
	d.validateHooks("hooks", s.Hooks)
	for name, server := range s.MCPServers {
		key := "mcp_servers." + name
		d.require((server.Command == "") != (server.URL == ""), key+".command", "give exactly one of command and url")
		d.require(isURLOrEmpty(server.URL), key+".url", mustBeURL)
		d.require(slices.Contains([]string{"", "full", "untrusted"}, server.Trust), key+".trust", fmt.Sprintf("must be full or untrusted, not %q", server.Trust))
	}
	for id, plugin := range s.Plugins.Entries {
		d.validateHooks("plugins.entries."+id+".hooks", plugin.Hooks)
	}
	slices.SortStableFunc(d.errors, func(a, b fault) int { return a.line - b.line })
}

func (d *decoder) validateCommands(key string, commands []string) {
	for i, command := range commands {
		d.require(strings.TrimSpace(command) != "", fmt.Sprintf("%s[%d]", key, i), mustNotBeBlank)
	}
}

func (d *decoder) validateHooks(key string, hooks Hooks) {
	for event, list := range hooks {
		for i, hook := range list {
			d.require(strings.TrimSpace(hook.Command) != "", fmt.Sprintf("%s.%s[%d].command", key, event, i), mustNotBeBlank)
		}
	}
}

// require adds a fault unless ok, or unless the key or its section has one already.
func (d *decoder) require(ok bool, key, message string) {
	if !ok && !slices.ContainsFunc(d.errors, func(f fault) bool { return strings.HasPrefix(key+".", f.key+".") }) {
		d.errors = append(d.errors, d.placeOf(key).saying(message))
	}
}

// placeOf returns where a key was set, or else the line of its section.
func (d *decoder) placeOf(key string) fault {
	if place, ok := d.places[key]; ok {
		return place
	}
	section := key[:max(0, strings.LastIndex(key, "."))]
	return fault{key: key, line: d.places[section].line}
}

// CheckListen reports whether the service could listen on such an address.
func CheckListen(address string) error {
	_, port, err := net.SplitHostPort(address)
	if _, portErr := strconv.ParseUint(port, 10, 16); err != nil || portErr != nil {
		return fmt.Errorf("must be a host and a port, such as %s, not %q", Defaults().Listen, address)
	}
	return nil
}

// CheckDatabase reports whether the URL is PostgreSQL's. It never repeats it.
func CheckDatabase(url string) error {
	if !strings.HasPrefix(url, "postgres://") && !strings.HasPrefix(url, "postgresql://") {
		return errors.New("must be a URL such as postgres://user:password@host/askhook. SQLite needs no setting")
	}
	return nil
}

func isVariableName(name string) bool {
	return !strings.ContainsFunc(name, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func isURLOrEmpty(text string) bool {
	u, err := url.Parse(strings.ToLower(text))
	return text == "" || (err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https"))
}
