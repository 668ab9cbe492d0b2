//go:build unix

package cli

import (
	"os/signal"
	"syscall"
)

// failBackgroundReads keeps `askhook ask … &` waiting for the service. By
// default, a background job that reads its terminal is suspended.
func failBackgroundReads() { signal.Ignore(syscall.SIGTTIN) }
