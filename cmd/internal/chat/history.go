package chat

import (
	"os"
	"strings"
)

const maxHistory = 1000

// A history is the lines typed in this chat and earlier ones, oldest first. It
// is a convenience, so a file that cannot be read or written is no error.
type history struct {
	file  string
	lines []string
}

func loadHistory(file string) *history {
	text, _ := os.ReadFile(file)
	h := &history{file: file, lines: strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })}
	if len(h.lines) > 2*maxHistory {
		h.lines = h.lines[len(h.lines)-maxHistory:]
		_ = os.WriteFile(file, []byte(strings.Join(h.lines, "\n")+"\n"), 0o600)
	}
	return h
}

func (h *history) Add(line string) {
	if strings.TrimSpace(line) == "" || (h.Len() > 0 && h.At(0) == line) {
		return
	}
	h.lines = append(h.lines, line)
	if file, err := os.OpenFile(h.file, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		defer file.Close()
		_, _ = file.WriteString(line + "\n")
	}
}

func (h *history) Len() int { return len(h.lines) }

// At counts back from the latest line.
func (h *history) At(i int) string { return h.lines[len(h.lines)-1-i] }
