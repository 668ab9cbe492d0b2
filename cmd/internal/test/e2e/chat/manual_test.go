//go:build unix

package chat

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/askhook/askhook/agent/hooks"
	"github.com/askhook/askhook/cmd/internal/test/rig"
	"github.com/askhook/askhook/cmd/internal/test/rig/script"
)

func page(t *testing.T, name string) string {
	return string(rig.Must(os.ReadFile(filepath.Join(rig.Root(), "docs", name)))(t))
}

// examples returns a page's code blocks in one language.
func examples(t *testing.T, name, language string) (blocks []string) {
	for _, rest := range strings.Split(page(t, name), "```"+language+"\n")[1:] {
		block, _, _ := strings.Cut(rest, "```")
		blocks = append(blocks, block)
	}
	return blocks
}

func TestTheManualsPluginContinuesATurn(t *testing.T) {
	contains(t, "the example program", page(t, "examples/plugin/main.go"), examples(t, "hooks.md", "go")[0], examples(t, "chat.md", "go")[0])
	model := script.NewModel(t, script.Call("write_file", `{"path": "a.go", "content": ""}`), script.Say("Done."), script.Say("It needs none."))
	program := newHome(t).Program(rig.Build(t, "docs/examples/plugin"), model.URL, "scripted", "Go.")

	equal(t, "the output", rig.Start(t, program).Wait().OK(), "Done.\nIt needs none.\n")
	contains(t, "the extra round", model.Requests()[2].Last(), "Add a test")
}

func TestTheManualListsEveryEventAndCommand(t *testing.T) {
	for _, event := range hooks.Types() {
		contains(t, "the catalogue", page(t, "hooks.md"), "| `"+event+"` |")
	}
	home := newHome(t, append(examples(t, "chat.md", "yaml"), "listen: 127.0.0.1:0")...)
	write(t, home, "src/app/main.go", "")
	help := home.Run("chat", "-p", "/help")
	equal(t, "warnings about the manual's settings", help.Stderr, "")
	for _, word := range strings.Fields(strings.ReplaceAll(help.OK(), ",", "")) {
		if strings.HasPrefix(word, "/") {
			contains(t, "the table of commands", page(t, "chat.md"), "`"+word)
		}
	}
}
