package companion

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/askhook/askhook/companion/internal/feed"
	"github.com/askhook/askhook/companion/internal/menu"
	"github.com/askhook/askhook/companion/internal/notice"
	"github.com/askhook/askhook/companion/internal/notifier"
	"github.com/askhook/askhook/companion/internal/prompt"
	"github.com/askhook/askhook/companion/internal/tray"
	"github.com/askhook/askhook/openapi"
)

const (
	// hostGrace lets the panel start after us, as it may at login.
	hostGrace = 10 * time.Second
	// drawDelay lets a notification go first, and makes one drawing of many
	// changes. After each, a panel reads the whole menu again.
	drawDelay = 50 * time.Millisecond
	// failureStays is how long the menu repeats a failure.
	failureStays = time.Minute
)

// A desk joins the service to the screen. The goroutine of run owns its state,
// and leaves whatever can block to errands.
type desk struct {
	Config
	tray     *tray.Tray
	notifier *notifier.Notifier
	feed     *feed.Feed
	quit     func()

	state    menu.State
	planner  notice.Planner
	typing   map[string]*typing // by question
	failedAt time.Time

	errands sync.WaitGroup
	results chan func()
}

func (d *desk) run(ctx context.Context) {
	defer d.errands.Wait()
	hostCheck := time.After(hostGrace)
	var draw, change <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-draw:
			d.tray.Draw(d.state.Menu(time.Now()))
			draw = nil
			continue
		case <-change:
		case snapshot := <-d.feed.Snapshots():
			d.take(snapshot)
		case click := <-d.tray.Clicks():
			d.do(ctx, d.state.Resolve(click))
		case press := <-d.notifier.Presses():
			d.pressed(ctx, press)
		case turn := <-d.feed.Turns():
			if finished, ok := notice.Finished(turn, d.NotifyTurnEndAfter); ok && !d.state.Paused {
				d.show(finished)
			}
		case result := <-d.results:
			result()
		case <-hostCheck:
			d.checkHost(ctx)
		}
		change = d.update(time.Now())
		if draw == nil {
			draw = time.After(drawDelay)
		}
	}
}

// update brings the notifications and the menu's state up to date. Its channel
// fires when time alone next changes them.
func (d *desk) update(now time.Time) <-chan time.Time {
	s := &d.state
	if !s.PausedUntil.IsZero() && !now.Before(s.PausedUntil) {
		s.Paused, s.PausedUntil = false, time.Time{}
	}
	if !now.Before(d.failedAt.Add(failureStays)) {
		s.Failure = ""
	}

	announced := s.Pending
	if s.Paused {
		announced = nil
	}
	d.notifier.Apply(d.planner.Plan(announced, now)...)
	s.Slots.Sync(s.Pending, now)

	times := []time.Time{s.Slots.NextChange(now), d.planner.NextChange(), s.PausedUntil, d.failedAt.Add(failureStays)}
	if times = slices.DeleteFunc(times, func(t time.Time) bool { return !t.After(now) }); len(times) == 0 {
		return nil
	}
	return time.After(slices.MinFunc(times, time.Time.Compare).Sub(now))
}

// take adopts a snapshot. While the service is down its questions stay in the
// menu, since they outlive a restart.
func (d *desk) take(snapshot feed.Snapshot) {
	s := &d.state
	if snapshot.Err != nil {
		trouble, remedy := diagnose(snapshot.Err, d.Local)
		if trouble != s.Trouble {
			d.Logger.Warn("cannot follow the service, and will keep trying", "error", snapshot.Err)
		}
		s.Trouble, s.Remedy = trouble, remedy
		return
	}
	s.Trouble, s.Remedy = "", ""
	s.Pending, s.More, s.Recent = snapshot.Pending, snapshot.More, snapshot.Recent
	for id, t := range d.typing {
		if !slices.ContainsFunc(s.Pending, prompt.Is(id)) {
			t.stop()
			delete(d.typing, id)
		}
	}
}

func diagnose(err error, local bool) (trouble, remedy string) {
	problem, refused := errors.AsType[*openapi.Problem](err)
	switch {
	case refused && (problem.Status == http.StatusUnauthorized || problem.Status == http.StatusForbidden):
		return "The service refuses the tray", problem.Detail
	case refused:
		return "The service is down", problem.Detail
	case local:
		return "The service is down", "Start it with “askhook up”. The tray will reconnect."
	}
	return "The service is down or out of reach", "The tray will reconnect."
}

func (d *desk) checkHost(ctx context.Context) {
	const remedy = "No panel here shows tray icons. On GNOME, install the AppIndicator extension. Notifications and “askhook open” work without it."
	d.errand(ctx, func() func() {
		if tray.HasHost() {
			return nil
		}
		return func() {
			d.Logger.Warn(remedy)
			d.show(notice.Problem("askhook has no tray icon", remedy))
		}
	})
}

// errand runs work in the background, and then on the desk's goroutine the
// function that it returns, if any.
func (d *desk) errand(ctx context.Context, work func() (then func())) {
	d.errands.Go(func() {
		if then := work(); then != nil {
			select {
			case d.results <- then:
			case <-ctx.Done():
			}
		}
	})
}

func (d *desk) show(n notice.Notice) {
	d.notifier.Apply(notice.Change{Op: notice.Show, Notice: n})
}

// fail tells the person, even during a pause, that what they asked for did not happen.
func (d *desk) fail(what string, err error) {
	d.Logger.Warn(what, "error", err)
	cause := sentence(err.Error())
	if problem, ok := errors.AsType[*openapi.Problem](err); ok {
		cause = problem.Detail
	} else if unreachable(err) {
		cause = "The service is down or out of reach. Try again when it is back."
	}
	d.state.Failure, d.failedAt = "⚠ "+what+". "+cause, time.Now()
	d.show(notice.Problem(what, cause))
}

func sentence(message string) string {
	first, size := utf8.DecodeRuneInString(message)
	return string(unicode.ToUpper(first)) + message[size:] + "."
}
