//go:build e2e

package desktop_test

import (
	"html"
	"slices"
	"strings"
	"testing"

	"github.com/askhook/askhook/cmd/internal/test/e2e/desktop"
	"github.com/askhook/askhook/openapi"
)

func TestAClickInTheTrayAnswersAsk(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, s *scene) {
		s.tray()
		ask := s.service.Start("ask", "Which database?", "-c", "Postgres", "-c", "SQLite")
		s.AwaitNotification("Which database?")
		s.Click("Which database?", "SQLite")
		if got := ask.Wait().OK(); got != "SQLite\n" {
			t.Errorf("ask printed %q", got)
		}
		s.AwaitNotifications(0)
		s.AwaitGone("Which database?")
		s.Await("Recent answers", "sent “SQLite”")
	})
}

func TestTheRealPointerAndKeysAnswer(t *testing.T) {
	onBothDrivers(t, func(_ *testing.T, s *scene) {
		s.tray()
		q := s.ask("Which database?", "Postgres", "SQLite")
		s.pickFirstByHand(q)
		s.wantAnswer(q, "Postgres")
	})
}

func TestMultiSelectSendsWhatIsTicked(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, s *scene) {
		s.tray()
		q := s.service.Ask(openapi.NewQuestion{Question: "Which targets?", Choices: list("Linux", "macOS", "Windows"), MultiSelect: true})
		if s.Await("Which targets?", "Dismiss"); s.Await("Which targets?", "Send").Enabled {
			t.Error("Send is enabled with nothing ticked")
		}
		for _, choice := range []string{"Windows", "macOS", "Linux", "macOS"} {
			was := s.Await("Which targets?", choice).Checked
			s.Click("Which targets?", choice)
			s.AwaitMenu(choice+" to flip", func(menu desktop.Item) bool {
				box, _ := menu.Find("Which targets?", choice)
				return box.Checkbox && box.Checked != was
			})
		}
		s.Click("Which targets?", "Send")
		s.wantAnswer(q, "Linux", "Windows")
	})
}

func TestTwoSessionsAskedBeforeTheTrayStartsGetTheirOwnAnswers(t *testing.T) {
	onBothDrivers(t, func(_ *testing.T, s *scene) {
		shop := s.service.Ask(openapi.NewQuestion{Question: "Deploy?", Choices: list("Yes", "No"), SessionID: "1", Agent: "claude", Cwd: "/src/shop"})
		blog := s.service.Ask(openapi.NewQuestion{Question: "Deploy?", Choices: list("Yes", "No"), SessionID: "2", Agent: "codex", Cwd: "/src/blog"})
		s.tray()
		s.AwaitNotification("Claude Code · shop")
		s.AwaitNotification("Codex · blog")
		s.Click("Codex · blog", "No")
		s.Click("Claude Code · shop", "Yes")
		s.wantAnswer(shop, "Yes")
		s.wantAnswer(blog, "No")
	})
}

func TestAllowStandsOnlyBesideTheWholeDetail(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, s *scene) {
		s.tray()
		short := s.service.Ask(openapi.NewQuestion{Kind: openapi.KindApproval, Question: "Run this?", Detail: "rm -rf build_dir \u202Eexe"})
		long := s.service.Ask(openapi.NewQuestion{Kind: openapi.KindApproval, Question: "Apply this?", Detail: strings.Repeat("+ line\n", 40)})

		if got := s.AwaitNotification("Apply this?").Buttons; !slices.Equal(got, []string{"Review…", "Deny"}) {
			t.Errorf("the long approval's buttons are %q", got)
		}
		if s.Await("Apply this?", "Dismiss"); s.Menu().Has("Apply this?", "Allow") {
			t.Errorf("Allow is offered beside part of the detail:\n%s", s.Menu())
		}
		s.Click("Apply this?", "Review…")
		s.wantPage("/questions/" + long.ID)
		s.Click("Apply this?", "Deny")
		s.wantAnswer(long, openapi.Deny)

		s.Await("Run this?", `│ rm -rf build_dir \u202Eexe`)
		s.Click("Run this?", "Allow")
		s.wantAnswer(short, openapi.Allow)
	})
}

func TestATerminalOnlyQuestionCanOnlyBeDismissed(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, s *scene) {
		s.tray()
		q := s.service.Ask(openapi.NewQuestion{Question: "Which port?", Choices: list("80", "443"), TerminalOnly: true})
		if n := s.AwaitNotification("terminal"); len(n.Buttons) > 0 {
			t.Errorf("the notification has the buttons %q", n.Buttons)
		}
		if s.Await("Which port?", "Dismiss"); s.Menu().Has("Which port?", "443") || s.Menu().Has("Which port?", "Type an answer") {
			t.Errorf("the menu offers an answer:\n%s", s.Menu())
		}
		s.Click("Which port?", "Dismiss")
		if got := s.settled(q); got.CancelReason != openapi.ReasonDismissed {
			t.Errorf("the question is %s as %q", got.Status, got.CancelReason)
		}
	})
}

func TestAwkwardTextShowsLiterallyOrVisiblyShortened(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, s *scene) {
		s.tray()
		const awkward = `Is __init__.py a Vec<String> & "그 파일" 🎉?`
		choices := []string{"__init__.py", "Vec<String>", `"it's" &amp; 🎉`, "한국어"}
		q := s.ask(awkward, choices...)
		if n := s.AwaitNotification("__init__.py"); strings.Contains(n.Body, "<") || !strings.HasPrefix(html.UnescapeString(n.Body), awkward+"\n") {
			t.Errorf("the notification's markup is %q", n.Body)
		}
		for _, label := range append(choices, awkward) {
			s.AwaitMenu("exactly "+label, func(menu desktop.Item) bool {
				row, _ := menu.Find(awkward, label)
				return row.Label == label
			})
		}
		s.Click(awkward, choices[2])
		s.wantAnswer(q, choices[2])

		long := s.ask(strings.Repeat("lengthy ", 250))
		if n := s.AwaitNotification("lengthy"); len(n.Body) > 300 || !strings.HasSuffix(n.Body, "…") {
			t.Errorf("the long notification is %q", n.Body)
		}
		s.Click("lengthy", "Type an answer…")
		s.wantPage("/questions/" + long.ID)
		if row := s.Await("lengthy"); len(row.Label) > 70 || !strings.HasSuffix(row.Label, "…") || !strings.HasSuffix(row.Children[7].Label, "…") {
			t.Errorf("the long question is %q above:\n%s", row.Label, row)
		}
	})
}
