package autostart

import (
	"fmt"
	"html"
	"strings"
)

// A startup is what to run at login. An empty home is the default one.
type startup struct {
	command []string
	home    string
}

// entry returns the content of a system's [File].
func (s startup) entry(system string) string {
	switch system {
	case "darwin":
		return s.launchAgent()
	case "windows":
		return s.batchFile()
	}
	return s.desktopEntry()
}

func (s startup) desktopEntry() string {
	// Exec is unescaped twice: as a string of the file, and then as a command line.
	escape := strings.NewReplacer(`\`, `\\\\`, `"`, `\\"`, "`", "\\\\`", `$`, `\\$`, `%`, `%%`)
	words := s.command
	if s.home != "" {
		words = append([]string{"env", "ASKHOOK_HOME=" + s.home}, words...)
	}
	var line []string
	for _, word := range words {
		line = append(line, `"`+escape.Replace(word)+`"`)
	}
	return `[Desktop Entry]
Type=Application
Name=askhook
Comment=Answer your AI agents from the tray
Icon=askhook
Exec=` + strings.Join(line, " ") + `
Terminal=false
`
}

func (s startup) launchAgent() string {
	var arguments, environment string
	for _, word := range s.command {
		arguments += "<string>" + html.EscapeString(word) + "</string>"
	}
	if s.home != "" {
		environment = "<key>ASKHOOK_HOME</key><string>" + html.EscapeString(s.home) + "</string>"
	}
	return fmt.Sprintf(`<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key><string>askhook</string>
  <key>ProgramArguments</key><array>%s</array>
  <key>EnvironmentVariables</key><dict>%s</dict>
  <key>RunAtLoad</key><true/>
  <key>LimitLoadToSessionType</key><string>Aqua</string>
  <key>ProcessType</key><string>Interactive</string>
</dict>
</plist>
`, arguments, environment)
}

func (s startup) batchFile() string {
	quote := func(text string) string { return `"` + strings.ReplaceAll(text, "%", "%%") + `"` }
	lines := []string{"@echo off", "chcp 65001 >nul"} // The paths below are UTF-8.
	if s.home != "" {
		lines = append(lines, "set "+quote("ASKHOOK_HOME="+s.home))
	}
	words := append([]string{`start "askhook" /min`, quote(s.command[0])}, s.command[1:]...)
	return strings.Join(append(lines, strings.Join(words, " "), ""), "\r\n")
}
