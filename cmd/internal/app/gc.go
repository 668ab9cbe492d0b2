package app

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// gcHeadroom is how much more than Go's default the heap may grow between two
	// collections. The service's live heap is a few megabytes, so with the default
	// the collector would run all the time under load.
	gcHeadroom = 16 << 20
	// smallestHeap is the size that Go takes any smaller heap to have.
	smallestHeap = 4 << 20
)

// tuneGC gives the collector its headroom, unless GOGC is set. The runtime keeps
// to GOMEMLIMIT either way. A fixed percentage would multiply a large heap too,
// so it is worked out again after each collection.
func tuneGC() {
	if os.Getenv("GOGC") != "" {
		return
	}
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/stack:bytes"}, {Name: "/gc/scan/globals:bytes"}}
	metrics.Read(samples)
	var live uint64
	for _, sample := range samples {
		live += sample.Value.Uint64()
	}
	debug.SetGCPercent(100 + int(100*gcHeadroom/max(live, smallestHeap)))
	// Nothing refers to this object, so the next collection runs its cleanup.
	runtime.AddCleanup(new(*byte), func(struct{}) { tuneGC() }, struct{}{})
}
