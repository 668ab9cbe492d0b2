package tray

import (
	"errors"
	"time"
)

const (
	// If Windows refuses the icon, as it can early in a login, the library only
	// logs it. An unseen tray would then keep every later one from starting.
	startLimit = 30 * time.Second
	// When macOS logs out, a drawing in progress waits for the very thread that
	// waits for the work to end.
	exitLimit = 4 * time.Second
)

var errNoIcon = errors.New("the system did not accept the tray icon. Start askhook-tray again")

// An eventLoop is a tray library's own.
type eventLoop struct {
	run  func(ready, exit func())
	quit func()
}

// runDuring runs the loop for as long as work does. Prepare comes first, and keeps
// the panel waiting. Interrupt must make work return.
func (l eventLoop) runDuring(prepare func(), work func() error, interrupt func()) error {
	result, ended := make(chan error, 2), make(chan struct{})
	giveUp := time.AfterFunc(startLimit, func() {
		result <- errNoIcon
		l.quit()
	})
	defer giveUp.Stop()

	l.run(func() {
		giveUp.Stop()
		prepare()
		go func() {
			result <- work()
			close(ended)
			l.quit()
		}()
	}, func() { // On macOS the process ends when the loop does, so the waiting is done inside it.
		interrupt()
		select {
		case <-ended:
		case <-time.After(exitLimit):
		}
	})

	select {
	case err := <-result:
		return err
	default:
		return nil
	}
}
