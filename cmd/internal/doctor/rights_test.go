//go:build unix

package doctor

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/askhook/askhook/cmd/internal/test/rig"
	"github.com/askhook/askhook/openapi"
)

func TestAdviceNamesOnlyCommandsThatTheTokenCanRun(t *testing.T) {
	service := rig.Serve(t)
	answering := regexp.MustCompile("`askhook (answer|open)")
	for role, canAnswer := range map[openapi.Role]bool{openapi.RoleAgent: false, openapi.RoleResponder: true} {
		token := service.Token(role)
		loggedIn, byVariable := rig.NewHome(t), rig.NewHome(t)
		loggedIn.Pipe(token+"\n", "login", service.URL).OK()
		byVariable.Env = append(byVariable.Env, "ASKHOOK_URL="+service.URL, "ASKHOOK_TOKEN="+token)
		for _, user := range []*rig.Home{loggedIn, byVariable} {
			user.Env = append(user.Env, "PATH="+user.User)
			if report := user.Run("doctor").Stdout; answering.MatchString(report) != canAnswer {
				t.Errorf("with a token of the role %s:\n%s", role, report)
			}
		}
	}
}

func TestTheTrayIsAdvisedOnlyWhereItCanAnswer(t *testing.T) {
	dir, _, _ := scratchAgent(t, "claude")
	expect(t, checkTray(dir, rights{ask: true}), Skipped, "responder token")
	expect(t, checkTray(dir, rights{ask: true, answer: true}), Warning, "`askhook up`")
	rig.Check(t, dir.Make())
	t.Setenv("ASKHOOK_URL", fmt.Sprint("http://127.0.0.1:", rig.FreePort(t)))
	t.Setenv("ASKHOOK_TOKEN", "token")
	expect(t, checkTray(dir, rights{answer: true}), Warning, "`askhook-tray`")
}
