package tray

import (
	"errors"
	"testing"
	"testing/synctest"
)

func TestALoopThatIsNeverReadyEndsWithAnError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		quit := make(chan struct{})
		l := eventLoop{run: func(_, exit func()) { <-quit; exit() }, quit: func() { close(quit) }}
		if err := l.runDuring(func() {}, func() error { return nil }, func() {}); !errors.Is(err, errNoIcon) {
			t.Errorf("the error is %v", err)
		}
	})
}

func TestTheSystemCanEndALoopWhoseWorkIsStuck(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stuck, interrupted := make(chan struct{}), false
		defer close(stuck)
		l := eventLoop{run: func(ready, exit func()) { ready(); exit() }, quit: func() {}}
		if err := l.runDuring(func() {}, func() error { <-stuck; return nil }, func() { interrupted = true }); err != nil || !interrupted {
			t.Errorf("the error is %v, and interrupted is %t", err, interrupted)
		}
	})
}
