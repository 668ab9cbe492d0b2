//go:build darwin || windows || appindicator

package tray

import (
	"runtime"
	"strconv"

	"github.com/getlantern/systray"

	"github.com/askhook/askhook/companion/internal/icon"
	"github.com/askhook/askhook/companion/internal/menu"
)

func loop(ready, exit func()) {
	restore := prepareToolkit()
	systray.Run(func() { restore(); ready() }, exit)
}

func quit()         { systray.Quit() }
func addSeparator() { systray.AddSeparator() }

func setIcon(state icon.State) { systray.SetTemplateIcon(icon.Tray(state), icon.Tray(state)) }

func setStatus(status string, waiting int) {
	systray.SetTooltip("askhook: " + status)
	if runtime.GOOS != "darwin" { // On Linux, SetTitle calls GTK from the wrong thread.
		return
	}
	count := ""
	if waiting > 0 {
		count = strconv.Itoa(waiting)
	}
	systray.SetTitle(count)
}

func addItem(parent item, kind menu.Item, clicked chan struct{}) item {
	var added *systray.MenuItem
	switch parent, _ := parent.(*systray.MenuItem); {
	case parent == nil:
		added = systray.AddMenuItem("", "")
	case kind.Checkbox:
		added = parent.AddSubMenuItemCheckbox("", "", false)
	default:
		added = parent.AddSubMenuItem("", "")
	}
	added.ClickedCh = clicked
	return added
}
