package app

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"testing"

	"github.com/askhook/askhook/cmd/internal/test/rig"
)

func TestTheCollectorsHeadroomDoesNotGrowWithTheHeap(t *testing.T) {
	percent := func() uint64 {
		sample := []metrics.Sample{{Name: "/gc/gogc:percent"}}
		metrics.Read(sample)
		return sample[0].Value.Uint64()
	}
	debug.SetGCPercent(50)
	t.Setenv("GOGC", "50")
	tuneGC()
	if got := percent(); got != 50 {
		t.Fatalf("GOGC=50 became %d", got)
	}

	t.Setenv("GOGC", "")
	tuneGC()
	if got := percent(); got < 300 {
		t.Errorf("a small heap may grow by only %d%%", got)
	}
	large := make([]byte, 4*gcHeadroom)
	rig.Eventually(t, "a large heap to get a quarter more than the default", func() bool {
		runtime.GC()
		return percent() > 100 && percent() <= 125
	})
	runtime.KeepAlive(large)
}
