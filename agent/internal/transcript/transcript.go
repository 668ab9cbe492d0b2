// Package transcript keeps conversations on disk, one JSON message to a line.
package transcript

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/askhook/askhook/agent/internal/files"
	"github.com/askhook/askhook/agent/internal/model"
)

const suffix = ".chat.jsonl"

// A Store is the folder that holds the transcripts, among other files.
type Store string

type entry struct {
	Time time.Time `json:"time"`
	model.Message
}

// Append adds messages to a transcript. With none, it only creates the file.
func (s Store) Append(id string, messages ...model.Message) error {
	if err := os.MkdirAll(string(s), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(s.path(id), os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	var lines bytes.Buffer
	if endsMidLine(file) {
		lines.WriteByte('\n')
	}
	encoder := json.NewEncoder(&lines)
	encoder.SetEscapeHTML(false)
	for _, message := range messages {
		_ = encoder.Encode(entry{time.Now().UTC(), message}) // strings always encode
	}
	_, err = file.Write(lines.Bytes())
	return errors.Join(err, file.Close())
}

// endsMidLine reports whether a crash or a full disk left the last line unfinished.
func endsMidLine(file *os.File) bool {
	info, err := file.Stat()
	if err != nil || info.Size() == 0 {
		return false
	}
	last := make([]byte, 1)
	_, err = file.ReadAt(last, info.Size()-1)
	return err == nil && last[0] != '\n'
}

// Read returns a transcript's messages, which are none if it does not exist.
// It skips a damaged line, and a line of a kind that it does not know.
func (s Store) Read(id string) ([]model.Message, error) {
	text, err := os.ReadFile(s.path(id))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var messages []model.Message
	for line := range bytes.Lines(text) {
		var e entry
		if json.Unmarshal(line, &e) == nil && slices.Contains([]string{model.User, model.Assistant, model.Tool}, e.Role) {
			messages = append(messages, e.Message)
		}
	}
	return messages, err
}

// IDs lists the transcripts whose id has the prefix, last written first.
func (s Store) IDs(prefix string) (ids []string) {
	entries, _ := os.ReadDir(string(s)) // no folder, no transcripts
	written := map[string]time.Time{}
	for _, entry := range slices.Backward(entries) { // so that the later id wins a tie
		id, isTranscript := strings.CutSuffix(entry.Name(), suffix)
		if !isTranscript || !strings.HasPrefix(id, prefix) {
			continue
		}
		if info, err := entry.Info(); err == nil {
			ids, written[id] = append(ids, id), info.ModTime()
		}
	}
	slices.SortStableFunc(ids, func(a, b string) int { return written[b].Compare(written[a]) })
	return ids
}

// Prune removes the transcripts that were last written more than age ago.
func (s Store) Prune(age time.Duration) error { return files.Prune(string(s), suffix, age) }

func (s Store) path(id string) string { return filepath.Join(string(s), id+suffix) }

// Touch marks a transcript as used just now.
func (s Store) Touch(id string) error { return os.Chtimes(s.path(id), time.Time{}, time.Now()) }
