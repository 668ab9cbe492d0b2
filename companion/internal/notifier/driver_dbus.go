//go:build !darwin && !windows

package notifier

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"log/slog"
	"time"

	"github.com/esiqveland/notify"
	"github.com/godbus/dbus/v5"

	"github.com/askhook/askhook/companion/internal/bus"
	"github.com/askhook/askhook/companion/internal/notice"
)

const (
	daemonName = "org.freedesktop.Notifications"
	// exitTimeout is how long a hung daemon can delay the exit.
	exitTimeout = time.Second
	// When a notification comes or goes, another may slide under the pointer. For
	// this long, a press may have been aimed at the one that was there before.
	settleTime = 500 * time.Millisecond
)

// driver belongs to the goroutine of Run.
type driver struct {
	conn   *dbus.Conn
	logger *slog.Logger

	owner        string // the daemon that the ids came from
	capabilities []string
	open         []*entry // oldest first

	movedAt   time.Time // when the notifications last moved
	pressedID uint32    // the one whose press moved them, if any
}

// An entry is a notice that should be on the screen. Its id is zero until it is.
type entry struct {
	notice.Notice
	id uint32
}

func openDriver(logger *slog.Logger) (*driver, error) {
	conn, err := bus.Connect()
	return &driver{conn: conn, logger: logger}, err
}

// Run shows the queued notices until ctx ends, and then closes those that wait
// for an answer. It shows them again to a daemon that restarts. It fails if the
// session bus goes away.
func (n *Notifier) Run(ctx context.Context) error {
	d := n.driver
	defer d.conn.Close()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(exitTimeout, func() { d.conn.Close() }) })()

	// The library's callbacks run on a goroutine of its own.
	reports := make(chan func(), 16)
	report := func(handle func()) {
		select {
		case reports <- handle:
		case <-d.conn.Context().Done():
		}
	}
	listener, err := notify.New(d.conn,
		notify.WithLogger(log.New(io.Discard, "", 0)),
		notify.WithOnClosed(func(s *notify.NotificationClosedSignal) {
			at := time.Now()
			report(func() { d.closed(s.ID, at) })
		}),
		notify.WithOnAction(func(s *notify.ActionInvokedSignal) {
			at := time.Now()
			report(func() { n.press(ctx, s, at) })
		}))
	if err != nil {
		return fmt.Errorf("listen to the notification daemon: %w", err)
	}
	defer listener.Close()

	signals := make(chan *dbus.Signal, 16)
	d.conn.Signal(signals)
	if err := d.conn.AddMatchSignal(dbus.WithMatchMember("NameOwnerChanged"), dbus.WithMatchArg(0, daemonName)); err != nil {
		return fmt.Errorf("watch the notification daemon: %w", err)
	}

	for {
		select {
		case <-ctx.Done():
			d.closeSticky()
			return nil
		case handle := <-reports:
			handle()
		case signal, ok := <-signals:
			if !ok && ctx.Err() == nil {
				return errors.New("the desktop session has ended")
			}
			if ok && signal.Name == "org.freedesktop.DBus.NameOwnerChanged" {
				d.followDaemon()
			}
		case <-n.wake:
			d.followDaemon()
			for _, change := range n.take() {
				d.apply(change)
			}
		}
	}
}

// press passes on an action, if it is one of ours: every program gets every signal.
func (n *Notifier) press(ctx context.Context, signal *notify.ActionInvokedSignal, at time.Time) {
	d := n.driver
	unsure := at.Sub(d.movedAt) < settleTime && signal.ID != d.pressedID
	if !unsure { // A daemon takes a pressed notification away, and may say so only later.
		d.movedAt, d.pressedID = at, signal.ID
	}
	for _, e := range d.open {
		if action, ok := actionFor(e.Notice, signal.ActionKey); ok && e.id == signal.ID {
			select {
			case n.presses <- Press{action, unsure}:
			case <-ctx.Done():
			}
		}
	}
}
