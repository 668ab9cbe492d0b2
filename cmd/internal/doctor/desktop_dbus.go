//go:build !darwin && !windows

package doctor

import (
	"context"
	"os"
	"strings"

	"github.com/godbus/dbus/v5"

	"github.com/askhook/askhook/cmd/internal/home"
)

func checkDesktop(ctx context.Context, dir home.Dir, can rights) []Finding {
	const c check = "desktop"
	if os.Getenv("DISPLAY") == "" && os.Getenv("WAYLAND_DISPLAY") == "" {
		fix := "Answer with `askhook answer`, in the inbox (`askhook open`), or from the tray of another machine."
		if !can.answer {
			fix = answerElsewhere
		}
		return []Finding{c.skipped("there is no desktop here, so no tray and no notifications", fix)}
	}
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	bus, err := dbus.SessionBusPrivateNoAutoStartup(dbus.WithContext(ctx))
	if err == nil {
		defer bus.Close()
		err = bus.Auth(nil)
	}
	if err == nil {
		err = bus.Hello()
	}
	if err != nil {
		return []Finding{c.failed("the session bus cannot be reached: "+err.Error(),
			"Run askhook inside your desktop session, where DBUS_SESSION_BUS_ADDRESS is set.")}
	}
	return []Finding{checkTray(dir, can), checkTrayHost(ctx, bus), checkNotifications(ctx, bus)}
}

func checkTrayHost(ctx context.Context, bus *dbus.Conn) Finding {
	const c check = "tray host"
	var present bool
	err := bus.BusObject().CallWithContext(ctx, "org.freedesktop.DBus.NameHasOwner", 0, "org.kde.StatusNotifierWatcher").Store(&present)
	if err == nil && present {
		return c.ok("a panel shows tray icons")
	}
	fix := `install and enable the extension "AppIndicator and KStatusNotifierItem Support" (gnome-shell-extension-appindicator), then log in again.`
	if strings.Contains(strings.ToUpper(os.Getenv("XDG_CURRENT_DESKTOP")), "GNOME") {
		return c.failed("GNOME shows no tray icons by itself", "To get them, "+fix)
	}
	return c.failed("no panel shows tray icons", "Add a status tray (StatusNotifier) to your panel. On GNOME, "+fix)
}

func checkNotifications(ctx context.Context, bus *dbus.Conn) Finding {
	const (
		c          check = "notifications"
		daemon           = "org.freedesktop.Notifications"
		shownForMS int32 = 5000
	)
	call := bus.Object(daemon, "/org/freedesktop/Notifications").CallWithContext(ctx, daemon+".Notify", 0,
		"askhook", uint32(0), "", "askhook doctor", "Notifications work.", []string{}, map[string]dbus.Variant{}, shownForMS)
	if call.Err != nil {
		return c.failed("none could be shown: "+call.Err.Error(), "Start or restart a notification daemon, such as dunst or mako.")
	}
	return c.ok("one was sent just now; if you did not see it, check Do Not Disturb")
}
