package adapter

import (
	"strings"

	"github.com/askhook/askhook/openapi/display"
)

// fitsTray estimates whether the tray's menu shows all of an approval, which it must to offer
// Allow. It only chooses between wordings: the tray decides for itself what it has shown.
func fitsTray(question, detail string) bool {
	const trayRows, trayColumns = 8, 58
	rows := 0
	for line := range strings.Lines(question + "\n" + detail) {
		line = strings.ReplaceAll(display.Visible(strings.TrimSuffix(line, "\n")), "\t", "    ")
		for first := true; first || line != ""; first = false {
			if rows++; rows > trayRows {
				return false
			}
			row := display.Head(line, trayColumns, columns)
			if space := strings.LastIndexByte(row, ' '); row != line && space >= len(row)/2 {
				row = row[:space+1]
			}
			line = line[len(row):]
		}
	}
	return true
}

func columns(r rune) int {
	const firstWideScript = 0x1100
	if r < firstWideScript {
		return 1
	}
	return 2
}
