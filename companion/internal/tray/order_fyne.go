//go:build !darwin && !windows && !appindicator

package tray

import (
	"time"

	"github.com/godbus/dbus/v5"
)

// replyInOrder has the bus connection that fyne.io/systray uses serve one
// call at a time. By itself it serves each in a goroutine, and a panel built on
// libdbusmenu drops for good any row whose reply overtakes that of its parent.
func replyInOrder() {
	conn, err := dbus.SessionBus()
	if err != nil {
		return // The library meets the same error, and logs it.
	}
	serving := make(chan struct{}, 1)
	_ = dbus.WithIncomingInterceptor(func(call *dbus.Message) {
		if call.Type == dbus.TypeMethodCall && call.Flags&dbus.FlagNoReplyExpected == 0 {
			select {
			case serving <- struct{}{}:
			case <-time.After(time.Second):
			}
		}
	})(conn)
	_ = dbus.WithOutgoingInterceptor(func(reply *dbus.Message) {
		if reply.Type == dbus.TypeMethodReply || reply.Type == dbus.TypeError {
			select {
			case <-serving:
			default:
			}
		}
	})(conn)
}
