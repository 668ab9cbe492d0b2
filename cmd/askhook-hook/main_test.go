package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/askhook/askhook/cmd/internal/test/rig"
)

// Whatever a linked package does at import is paid at each of an agent's tool calls.
func TestItLinksNothingThatIsSlowToStart(t *testing.T) {
	linked := string(rig.Must(exec.Command("go", "list", "-deps", ".").Output())(t))
	if !strings.Contains(linked, "askhook/agent/bridge\n") {
		t.Fatalf("go list gave no bridge:\n%s", linked)
	}
	for _, slow := range []string{"mark3labs/mcp-go", "modernc.org/sqlite", "riverqueue/river", "jackc/pgx", "labstack/echo", "spf13/cobra", "go-playground/validator"} {
		if strings.Contains(linked, slow) {
			t.Errorf("askhook-hook links %s", slow)
		}
	}
}

func TestItAnswersTheDoctorWithoutHandlingAnEvent(t *testing.T) {
	user := rig.NewHome(t)
	_, thin := rig.Install(t)
	if got := rig.Start(t, user.Program(thin, "version")).Wait().OK(); got != "askhook-hook dev\n" {
		t.Errorf("it printed %q", got)
	}
	if _, err := os.Stat(user.Dir); err == nil {
		t.Error("it wrote to the home")
	}
}
