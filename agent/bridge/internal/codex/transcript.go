package codex

import (
	"bytes"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/askhook/askhook/agent/bridge/internal/adapter"
)

// A transcriptItem is a finished command in Codex's transcript, which is the
// only place that has its exit code.
type transcriptItem struct {
	ID       string `json:"id"`
	Cwd      string `json:"cwd"`
	ExitCode *int   `json:"exit_code"`
}

func (item transcriptItem) dir() string {
	address, err := url.Parse(item.Cwd)
	if err != nil || address.Scheme != "file" {
		return item.Cwd
	}
	if onDrive := strings.TrimPrefix(address.Path, "/"); filepath.VolumeName(onDrive) != "" {
		return onDrive
	}
	return address.Path
}

// findItem looks for a call near the end of the transcript. Codex does not
// document the format, so a call that is not found gives the zero item.
func findItem(transcript, callID string) transcriptItem {
	if callID == "" {
		return transcriptItem{}
	}
	for _, limit := range []int64{64 << 10, 4 << 20} { // The short read is nearly always enough.
		for _, line := range slices.Backward(bytes.Split(tail(transcript, limit), []byte("\n"))) {
			if !bytes.Contains(line, []byte(callID)) {
				continue
			}
			record := adapter.Lenient[struct {
				Payload struct {
					Type string
					Item transcriptItem
				}
			}](line).Payload
			if record.Type == "item_completed" && record.Item.ID == callID {
				return record.Item
			}
		}
	}
	return transcriptItem{}
}

// tail returns the end of a regular file, or nothing.
func tail(path string, limit int64) []byte {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	content := make([]byte, min(limit, info.Size()))
	n, _ := file.ReadAt(content, info.Size()-int64(len(content)))
	return content[:n]
}
