//go:build e2e

package desktop_test

import (
	"encoding/json"
	"html"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/askhook/askhook/cmd/internal/e2e/desktop"
	"github.com/askhook/askhook/cmd/internal/rig"
	"github.com/askhook/askhook/openapi"
)

// A scene is a service and a desktop, with no tray yet.
type scene struct {
	*desktop.Desktop
	t       *testing.T
	service *rig.Service
	driver  desktop.Driver
}

func onBothDrivers(t *testing.T, test func(*testing.T, *scene)) {
	for _, driver := range []desktop.Driver{desktop.PureGo, desktop.AppIndicator} {
		t.Run(string(driver), func(t *testing.T) {
			t.Parallel()
			s := &scene{Desktop: desktop.Start(t), t: t, service: rig.Serve(t), driver: driver}
			test(t, s)
			// The tests read the menu from the tray. This is the panel saying that it shows less.
			if strings.Contains(s.Panel.Stderr(), "LIBDBUSMENU-GTK-WARNING") {
				t.Error("the panel lost track of a submenu")
			}
		})
	}
}

// tray starts the tray, and waits until it follows the service.
func (s *scene) tray() *rig.Process {
	s.t.Helper()
	tray := s.Tray(s.service.Home, s.driver)
	s.Await("waiting")
	return tray
}

func (s *scene) ask(question string, choices ...string) openapi.Question {
	s.t.Helper()
	return s.service.Ask(openapi.NewQuestion{Question: question, Choices: list(choices...)})
}

func list(choices ...string) json.RawMessage {
	text, _ := json.Marshal(choices)
	return text
}

// settled waits until a question is no longer pending.
func (s *scene) settled(q openapi.Question) openapi.Question {
	s.t.Helper()
	rig.Eventually(s.t, q.Question+" to be settled", func() bool {
		q = s.service.Question(q.ID)
		return q.Status != openapi.QuestionPending
	})
	return q
}

func (s *scene) wantAnswer(q openapi.Question, choices ...string) {
	s.t.Helper()
	if got := s.settled(q); got.Answer == nil || !slices.Equal(got.Answer.Choices, choices) {
		s.t.Errorf("%q is %s with %+v, want the answer %q", q.Question, got.Status, got.Answer, choices)
	}
}

// wantPage waits for the nth link, and checks that it signs in and leads to path.
func (s *scene) wantPage(n int, path string) {
	s.t.Helper()
	rig.Eventually(s.t, "the browser to open", func() bool { return len(s.Opened()) >= n })
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	reply, err := client.Get(s.Opened()[n-1])
	rig.Check(s.t, err)
	defer reply.Body.Close()
	if got := reply.Header.Get("Location"); got != path || len(reply.Cookies()) == 0 {
		s.t.Errorf("the link leads to %q with %d cookies, want %q, signed in", got, len(reply.Cookies()), path)
	}
}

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
	onBothDrivers(t, func(t *testing.T, s *scene) {
		s.tray()
		q := s.ask("Which database?", "Postgres", "SQLite")
		s.Await("Which database?", "Dismiss")
		// Nothing says when the panel has drawn its menu, so the gesture is repeated.
		rig.Eventually(t, "the gesture to answer", func() bool {
			s.Run("xdotool", strings.Fields("key Escape Escape mousemove 16 16 click 1 sleep 1 key Down sleep 0.3 key Right sleep 0.5 key Return sleep 0.5")...).OK()
			return s.service.Question(q.ID).Status != openapi.QuestionPending
		})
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
	onBothDrivers(t, func(t *testing.T, s *scene) {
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
		s.wantPage(1, "/questions/"+long.ID)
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
		s.wantPage(1, "/questions/"+long.ID)
		if row := s.Await("lengthy"); len(row.Label) > 70 || !strings.HasSuffix(row.Label, "…") || !strings.HasSuffix(row.Children[7].Label, "…") {
			t.Errorf("the long question is %q above:\n%s", row.Label, row)
		}
	})
}
