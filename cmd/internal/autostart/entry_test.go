package autostart

import (
	"encoding/xml"
	"slices"
	"strings"
	"testing"
)

func TestEachSystemsAutostartEntryKeepsAnAwkwardPath(t *testing.T) {
	start := startup{command: []string{`/R&D 100%/$x\askhook`, "up"}, home: "/my <home>"}

	if want := `Exec="env" "ASKHOOK_HOME=/my <home>" "/R&D 100%%/\\$x\\\\askhook" "up"` + "\n"; !strings.Contains(start.entry("linux"), want) {
		t.Errorf("the desktop entry lacks %s:\n%s", want, start.entry("linux"))
	}

	var plist struct {
		Arguments []string `xml:"dict>array>string"`
		Home      string   `xml:"dict>dict>string"`
	}
	if err := xml.Unmarshal([]byte(start.entry("darwin")), &plist); err != nil || !slices.Equal(plist.Arguments, start.command) || plist.Home != start.home {
		t.Errorf("the launch agent reads as %+v, %v", plist, err)
	}

	if want := "set \"ASKHOOK_HOME=/my <home>\"\r\n" + `start "askhook" /min "/R&D 100%%/$x\askhook" up` + "\r\n"; !strings.HasSuffix(start.entry("windows"), want) {
		t.Errorf("the batch file is %q", start.entry("windows"))
	}
}
