// Package bench measures the real programs against the project's targets.
// `make bench` runs it, on Linux. docs/performance.md gives the method.
//
// A scenario is a test behind the build tag "bench". To add one, write a Test
// function that reports its figures with atMost, atLeast or note.
package bench
