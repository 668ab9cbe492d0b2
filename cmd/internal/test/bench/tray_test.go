//go:build bench

package bench

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/askhook/askhook/cmd/internal/test/e2e/desktop"
	"github.com/askhook/askhook/cmd/internal/test/rig"
	"github.com/askhook/askhook/openapi"
)

// TestTray runs the companion on a real desktop, with each driver. Every
// question reaches the notification daemon, and is closed there, before the next.
func TestTray(t *testing.T) {
	for _, driver := range []desktop.Driver{desktop.PureGo, desktop.AppIndicator} {
		t.Run(string(driver), func(t *testing.T) {
			service, screen := rig.Serve(t), desktop.Start(t)
			tray := screen.Tray(service.Home, driver)
			screen.Await("Nothing is waiting")
			atRest := func() float64 {
				time.Sleep(5 * time.Second)
				return residentMiB(t, tray.PID())
			}
			atMost(t, "idle memory", atRest(), 35, "MiB")

			asked := 0
			ask := func(count int, gap time.Duration) (times []time.Duration) {
				for range count {
					asked++
					times = append(times, timeNotification(service, screen, asked))
					time.Sleep(gap)
				}
				return times
			}
			times := ask(scaled(100), 250*time.Millisecond)
			atMost(t, "question to notification, p50", milliseconds(percentile(times, 50)), 50, "ms")
			atMost(t, "question to notification, p95", milliseconds(percentile(times, 95)), 50, "ms")

			ask(scaled(1000)-asked, 0)
			early := atRest()
			ask(scaled(5000)-asked, 0)
			late := atRest()
			note(t, "memory after 5,000 questions", late, "MiB")
			atMost(t, "growth from 1,000 to 5,000 questions", late-early, 2, "MiB")
		})
	}
}

// timeNotification measures from before the question's request until the daemon
// has accepted its notification, and then answers it.
func timeNotification(service *rig.Service, screen *desktop.Desktop, n int) time.Duration {
	start := time.Now()
	q := service.Ask(openapi.NewQuestion{
		Question: fmt.Sprintf("Which database for number %d?", n), Choices: json.RawMessage(`["Postgres","SQLite"]`),
		Agent: "claude", Cwd: "/src/shop",
	})
	shown := screen.AwaitNotification(q.Question)
	service.Answer(q.ID, openapi.NewAnswer{Choices: []string{"SQLite"}})
	screen.AwaitNotifications(0)
	return shown.At.Sub(start)
}
