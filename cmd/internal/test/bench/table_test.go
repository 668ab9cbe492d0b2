//go:build bench

package bench

import (
	"flag"
	"fmt"
	"math"
	"os"
	"runtime"
	"slices"
	"strconv"
	"testing"
	"text/tabwriter"
	"time"
)

var scale = flag.Float64("scale", 1, "share of the full counts and times, up to 1; less only shows that the scenarios work")

// Scenarios run one at a time, and add a line to the table for each figure.
var (
	table  []string
	misses int
)

func TestMain(m *testing.M) {
	flag.Parse()
	if *scale <= 0 || *scale > 1 {
		fmt.Fprintln(os.Stderr, "-scale must be above 0, and 1 at most")
		os.Exit(2)
	}
	failed := m.Run() != 0

	fmt.Printf("\n%s/%s, %d cores, %s, scale %g\n\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version(), *scale)
	columns := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	fmt.Fprintln(columns, "SCENARIO\tMEASURE\tFIGURE\tTARGET\tRESULT")
	for _, line := range table {
		fmt.Fprintln(columns, line)
	}
	columns.Flush()
	fmt.Printf("\nTargets missed: %d\n", misses)
	if failed {
		fmt.Println("A scenario failed: see above.")
	}
	if failed || misses > 0 {
		os.Exit(1)
	}
}

// atMost reports a figure, and fails the run if it is above its target.
func atMost(t *testing.T, measure string, figure, target float64, unit string) {
	judge(t, measure, show(figure, unit), "at most "+show(target, unit), figure <= target)
}

// atLeast reports a figure, and fails the run if it is below its target.
func atLeast(t *testing.T, measure string, figure, target float64, unit string) {
	judge(t, measure, show(figure, unit), "at least "+show(target, unit), figure >= target)
}

// note reports a figure that has no target.
func note(t *testing.T, measure string, figure float64, unit string) {
	table = append(table, fmt.Sprintf("%s\t%s\t%s\t\t", t.Name()[len("Test"):], measure, show(figure, unit)))
}

func judge(t *testing.T, measure, figure, target string, met bool) {
	result := "pass"
	if !met {
		result = "MISS"
		misses++
	}
	table = append(table, fmt.Sprintf("%s\t%s\t%s\t%s\t%s", t.Name()[len("Test"):], measure, figure, target, result))
}

func show(figure float64, unit string) string {
	if figure >= 100 {
		return fmt.Sprintf("%.0f %s", figure, unit)
	}
	return strconv.FormatFloat(figure, 'g', 3, 64) + " " + unit
}

// scaled applies -scale to a count or a time.
func scaled[N int | time.Duration](full N) N {
	return N(math.Ceil(float64(full) * *scale))
}

// percentile returns the smallest sample that p percent of them do not exceed.
func percentile[N float64 | time.Duration](samples []N, p float64) N {
	rank := int(math.Ceil(p / 100 * float64(len(samples))))
	return slices.Sorted(slices.Values(samples))[rank-1]
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }
