//go:build e2e

package desktop_test

import (
	"strings"
	"syscall"
	"testing"

	"github.com/askhook/askhook/cmd/internal/test/e2e/desktop"
	"github.com/askhook/askhook/cmd/internal/test/rig"
	"github.com/askhook/askhook/openapi"
)

func (s *scene) endpoints() []openapi.Endpoint {
	s.t.Helper()
	return rig.Must(s.service.Admin.ListEndpointsWithResponse(s.t.Context(), nil))(s.t).JSON200.Items
}

func TestTheServiceCanRestartBetweenQuestionAndClick(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, s *scene) {
		s.tray()
		ask := s.service.Start("ask", "Which database?", "-c", "Postgres", "-c", "SQLite")
		s.Await("Which database?", "SQLite")
		waiting := s.steadyIcon()

		s.service.Kill()
		s.Await("The service is down")
		rig.Eventually(t, "the icon to change", func() bool { return s.Icon() != waiting && s.Icon() != 0 })

		s.service = s.service.Serve() // on another port
		s.Click("Which database?", "SQLite")
		if got := ask.Wait().OK(); got != "SQLite\n" {
			t.Errorf("ask printed %q", got)
		}
		s.AwaitGone("The service is down")
		s.ask("And now?")
		s.AwaitNotification("And now?")
	})
}

func TestAFailedAnswerIsShownAndCanBeSentAgain(t *testing.T) {
	onBothDrivers(t, func(_ *testing.T, s *scene) {
		s.tray()
		q := s.ask("Which database?", "Postgres", "SQLite")
		s.Await("Which database?", "SQLite")
		s.service.Stop()
		s.Click("Which database?", "Postgres")
		s.AwaitNotification("Your answer was not sent")
		s.Await("Your answer was not sent")

		s.service.Restart()
		s.Click("Which database?", "SQLite")
		s.wantAnswer(q, "SQLite")
		s.AwaitGone("Your answer was not sent")
	})
}

func TestTheTrayCanStartBeforeTheService(t *testing.T) {
	onBothDrivers(t, func(_ *testing.T, s *scene) {
		s.service.Stop()
		s.Tray(s.service.Home, s.driver)
		s.Await("askhook up")
		s.service.Restart()
		s.ask("Which database?")
		s.AwaitNotification("Which database?")
	})
}

func TestOneTrayKeepsOneEndpointAndRemovesItOnQuit(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, s *scene) {
		s.tray().Kill()
		s.AwaitMenu("the icon to go", func(menu desktop.Item) bool { return !menu.Has("Quit") })
		tray := s.tray()
		if second := s.StartIn(s.service.Home, s.driver.Build(t)).Wait(); second.Code != 0 || !strings.Contains(second.Stderr, "already running") {
			t.Errorf("a second tray exited with %d: %s", second.Code, second.Stderr)
		}
		endpoints := s.endpoints()
		if len(endpoints) != 1 {
			t.Fatalf("the endpoints are %+v", endpoints)
		}

		s.ask("Which database?")
		s.AwaitNotification("Which database?")
		events := rig.Must(s.service.Admin.ListEventsWithResponse(t.Context(), &openapi.ListEventsParams{Type: openapi.TypeClarify}))(t)
		s.service.AwaitDelivery(events.JSON200.Items[0].ID, endpoints[0].ID, openapi.DeliveryDelivered)

		s.Click("Quit")
		tray.Wait().OK()
		s.AwaitNotifications(0)
		if left := s.endpoints(); len(left) > 0 {
			t.Errorf("the tray left %+v", left)
		}
	})
}

// Ctrl-C in "askhook up" reaches the tray from the terminal, and then from up.
func TestASecondSignalDoesNotCutTheTidyingShort(t *testing.T) {
	onBothDrivers(t, func(_ *testing.T, s *scene) {
		tray := s.tray()
		s.ask("Which database?")
		s.AwaitNotifications(1)
		s.service.Process.Signal(syscall.SIGSTOP) // The tray waits for it to remove the endpoint.
		defer s.service.Process.Signal(syscall.SIGCONT)

		tray.Signal(syscall.SIGINT)
		s.AwaitNotifications(0)
		tray.Stop().OK()
	})
}

func TestAResponderTokenAnswersOverTheStream(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, s *scene) {
		laptop := rig.NewHome(t)
		laptop.Env = append(laptop.Env, "ASKHOOK_TOKEN="+s.service.Token(openapi.RoleResponder))
		s.Tray(laptop, s.driver, "--url", s.service.URL)
		s.Await("Nothing is waiting")
		q := s.ask("Which database?", "SQLite")
		s.AwaitNotification("Which database?")
		s.Click("Which database?", "SQLite")
		s.wantAnswer(q, "SQLite")
		s.Click("Open the inbox")
		s.wantPage("/")
	})
}
