package dispatch

import "sync"

// A large event's data is in memory only while it is being sent, and one budget covers all such
// data on a node. An attempt may start if the total stays under its ceiling. The ceilings differ
// so that endpoints which hang leave room for those that reply, and all leave room for questions.
// Each byte costs about four: the request's body is a copy, and the collector lets the heap double.
const (
	ceilingFurther = 8 << 20  // for an endpoint that is sending a large event already
	ceilingHanging = 16 << 20 // for one whose last attempt got no reply
	ceilingFirst   = 32 << 20 // for any other
	ceilingUrgent  = 40 << 20 // for an urgent job
)

// A budget counts the bytes of the large events that are being sent. Its zero value has none.
type budget struct {
	mu    sync.Mutex
	used  int
	freed chan struct{}
}

// take reserves size bytes and returns nil, if the total then stays within ceiling or nothing else
// is reserved. Otherwise it returns a channel that is closed when some bytes are given back.
func (b *budget) take(size, ceiling int) (freed <-chan struct{}) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.used == 0 || b.used+size <= ceiling {
		b.used += size
		return nil
	}
	if b.freed == nil {
		b.freed = make(chan struct{})
	}
	return b.freed
}

func (b *budget) giveBack(size int) {
	if size == 0 {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.used -= size
	if b.freed != nil {
		close(b.freed)
		b.freed = nil
	}
}
