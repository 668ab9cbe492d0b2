package dispatch

import (
	"sync"
	"time"
)

// crewIdle is how long a goroutine waits for another task before it ends.
const crewIdle = time.Second

// A crew runs each task at once, on a goroutine that has run another if one is
// free. A new goroutine would spend as long growing its stack as signing.
type crew struct {
	tasks   chan func()
	members sync.WaitGroup
}

func newCrew() *crew { return &crew{tasks: make(chan func())} }

func (c *crew) do(task func()) {
	select {
	case c.tasks <- task:
	default:
		c.members.Go(func() { c.work(task) })
	}
}

func (c *crew) work(task func()) {
	idle := time.NewTimer(crewIdle)
	for task != nil {
		task()
		idle.Reset(crewIdle)
		select {
		case task = <-c.tasks:
		case <-idle.C:
			return
		}
	}
}

// wait returns once every task has ended. No other may follow.
func (c *crew) wait() {
	close(c.tasks)
	c.members.Wait()
}
