package bridge

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"time"
)

const maxPayloadBytes = 16 << 20

// A payload holds the fields that the bridge reads, of any agent's event. The
// agents borrowed most of their names from each other.
type payload struct {
	Name       string `json:"hook_event_name"`
	SessionID  string `json:"session_id"`
	Cwd        string `json:"cwd"`
	Model      string `json:"model"`
	Transcript string `json:"transcript_path"`
	Source     string `json:"source"`
	Reason     string `json:"reason"`
	Prompt     string `json:"prompt"`
	LastReply  string `json:"last_assistant_message"`

	Tool     string          `json:"tool_name"`
	CallID   string          `json:"tool_use_id"`
	Input    json.RawMessage `json:"tool_input"`
	Response json.RawMessage `json:"tool_response"`

	claudeFields
	codexFields
	geminiFields
	Extra hermesFields `json:"extra"`
}

// readPayload gives up on an input that stays open and brings no whole value.
func readPayload(input io.Reader) (payload, error) {
	var p payload
	done := make(chan error, 1)
	go func() { done <- decodePayload(input, &p) }()
	// Many short waits and not one long one, so that the time in which a busy
	// machine does not run this process counts for little.
	const slices = 20
	for range slices {
		select {
		case err := <-done:
			return p, err
		case <-time.After(patience / slices):
		}
	}
	return payload{}, errors.New("no payload arrived on standard input: this command is for an agent to run")
}

func decodePayload(input io.Reader, p *payload) error {
	limited := &io.LimitedReader{R: input, N: maxPayloadBytes}
	buffered := bufio.NewReader(limited)
	if first, _, err := buffered.ReadRune(); err == nil && first != '\uFEFF' {
		_ = buffered.UnreadRune()
	}
	err := json.NewDecoder(buffered).Decode(p)
	// A field whose type a client has changed must not cost the others.
	if _, changed := errors.AsType[*json.UnmarshalTypeError](err); (err == nil || changed) && p.Name != "" {
		return nil
	}
	_, _ = io.Copy(io.Discard, input) // The agent would report a broken pipe.
	switch {
	case limited.N == 0:
		return fmt.Errorf("the payload is larger than %d MiB", maxPayloadBytes>>20)
	case errors.Is(err, io.EOF):
		return errors.New("the payload is empty")
	case err != nil:
		return fmt.Errorf("the payload is no JSON object: %w", err)
	}
	return errors.New("the payload has no hook_event_name")
}

// fields decodes as much of a tool's input or response as fits T. The rest
// stays zero, since a tool may send anything.
func fields[T any](value json.RawMessage) T {
	var decoded T
	_ = json.Unmarshal(value, &decoded)
	return decoded
}

// toolInput holds the arguments of the agents' own shell and file tools.
type toolInput struct {
	Command      string `json:"command"`
	Background   bool   `json:"run_in_background"`
	Dir          string `json:"dir_path"`
	FilePath     string `json:"file_path"`
	NotebookPath string `json:"notebook_path"`
}

// resolve takes a relative path from the agent's directory.
func (p payload) resolve(path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(p.Cwd, path)
}
