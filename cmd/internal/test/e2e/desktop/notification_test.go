//go:build e2e

package desktop_test

import (
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/askhook/askhook/cmd/internal/test/e2e/desktop"
	"github.com/askhook/askhook/cmd/internal/test/rig"
	"github.com/askhook/askhook/openapi"
)

func TestANotificationsButtonAnswers(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, s *scene) {
		s.tray()
		q := s.ask("Which database?", "Postgres", "SQLite")
		n := s.AwaitNotification("Which database?")
		if want := []string{"Postgres", "SQLite", "Type an answer…"}; !slices.Equal(n.Buttons, want) {
			t.Errorf("the buttons are %q, want %q", n.Buttons, want)
		}
		s.Press(n, "SQLite")
		s.wantAnswer(q, "SQLite")
	})
}

func TestTheNotificationItselfOpensThePageAndNeverAnswers(t *testing.T) {
	onBothDrivers(t, func(_ *testing.T, s *scene) {
		s.tray()
		q := s.ask("Which database?", "Postgres")
		s.Press(s.AwaitNotification("Which database?"), "Open")
		s.wantPage("/questions/" + q.ID)
		s.service.AwaitPending(1)
	})
}

func TestAQuestionSettledElsewhereGoesAway(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, s *scene) {
		s.tray()
		idle := s.steadyIcon()
		answered, _ := s.ask("Answered?"), s.ask("Stays?")
		s.AwaitNotifications(2)
		rig.Eventually(t, "the icon to change", func() bool { return s.Icon() != idle && s.Icon() != 0 })

		s.service.Answer(answered.ID, openapi.NewAnswer{Text: "yes"})
		if left := s.AwaitNotifications(1)[0]; left.Body != "Stays?" {
			t.Errorf("the notification that is left says %q", left.Body)
		}
		s.AwaitGone("Answered?")

		s.Click("Stays?", "Dismiss")
		rig.Eventually(t, "the icon to change back", func() bool { return s.Icon() == idle })
	})
}

func TestAGroupRaisesOneNotificationAndOpensAsOneForm(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, s *scene) {
		s.tray()
		first := s.service.Ask(openapi.NewQuestion{Question: "Which database?", Choices: list("SQLite"), Group: "g"})
		s.AwaitNotification("Which database?")
		second := s.service.Ask(openapi.NewQuestion{Question: "Which port?", Choices: list("443"), Group: "g"})
		n := s.AwaitNotification("2 questions are waiting")
		if len(s.History()) != 1 {
			t.Errorf("the group raised %+v", s.History())
		}
		s.Press(n, "Answer…")
		s.wantPage("/questions/" + first.ID)

		s.Await("Which port?", "goes on once all")
		s.Click("Which port?", "443")
		s.wantAnswer(second, "443")
	})
}

func TestRemindersAndFinishedNotices(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, s *scene) {
		s.service.Write("config.yaml", "companion: {remind_after: 1s, notify_turn_end_after: 1m}\n")
		s.tray()
		s.service.Publish(openapi.TypeTurnEnd, `{"session_id":"1","duration_ms":59000,"final_response":"Quick."}`)
		s.service.Publish(openapi.TypeTurnEnd, `{"session_id":"2","agent":"codex","cwd":"/src/shop","duration_ms":125000,"final_response":"Fixed."}`)
		if n := s.AwaitNotification("Fixed."); n.Title != "Codex · shop: Finished in 2m 5s" {
			t.Errorf("the title is %q", n.Title)
		}
		s.ask("Which database?")
		if n := s.AwaitNotification("Reminder"); n.Body != "Which database?" {
			t.Errorf("the reminder says %q", n.Body)
		}
		if slices.ContainsFunc(s.History(), func(n desktop.Notification) bool { return n.Body == "Quick." }) {
			t.Error("a short turn was announced")
		}
	})
}

func TestAPauseSilencesNotificationsButNotTheIcon(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, s *scene) {
		s.tray()
		s.ask("Before?")
		s.AwaitNotifications(1)
		s.Await("Before?")
		waiting := s.steadyIcon()
		for _, pause := range []string{"For an hour", "Until I resume"} {
			s.Click("Pause notifications", pause)
			s.AwaitNotifications(0)
			seen := len(s.History())
			s.ask(pause + "?")
			s.Await(pause+"?", "Dismiss")
			if len(s.History()) != seen || s.Icon() != waiting {
				t.Errorf("during the pause the icon changed, or these were shown: %+v", s.History()[seen:])
			}
			if resume := s.Await("Resume"); strings.Contains(resume.Label, "until") != (pause == "For an hour") {
				t.Errorf("after %q the menu offers %q", pause, resume.Label)
			}
			s.Click("Resume")
			s.AwaitNotification(pause + "?")
		}
	})
}

func TestThePanelAndTheNotificationDaemonCanRestart(t *testing.T) {
	onBothDrivers(t, func(_ *testing.T, s *scene) {
		s.tray()
		before := s.ask("Before?", "Yes")
		s.AwaitNotification("Before?")

		s.Panel.Kill()
		s.Notifier.Kill()
		s.AwaitNotifications(0)
		during := s.ask("During?", "Yes")
		s.StartNotifier()
		s.StartPanel()

		s.AwaitNotifications(2)
		time.Sleep(time.Second) // Buttons are refused just after a notification has moved.
		s.Press(s.AwaitNotification("Before?"), "Yes")
		s.wantAnswer(before, "Yes")
		s.AwaitGone("Before?")
		s.pickFirstByHand(during)
		s.wantAnswer(during, "Yes")
		s.AwaitNotifications(0)
	})
}

func TestAFrozenNotificationDaemonHoldsUpNeitherTheMenuNorTheExit(t *testing.T) {
	onBothDrivers(t, func(_ *testing.T, s *scene) {
		tray := s.tray()
		s.Notifier.Signal(syscall.SIGSTOP)
		defer s.Notifier.Signal(syscall.SIGCONT)
		q := s.ask("Which database?", "SQLite")
		s.Click("Which database?", "SQLite")
		s.wantAnswer(q, "SQLite")
		tray.Stop().OK()
	})
}

func TestAMissingPanelIsExplained(t *testing.T) {
	onBothDrivers(t, func(_ *testing.T, s *scene) {
		s.Panel.Kill()
		s.StartIn(s.service.Home, s.driver.Build(s.t))
		s.AwaitNotification("AppIndicator extension")
	})
}
