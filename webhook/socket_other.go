//go:build !unix

package webhook

import (
	"net"
	"time"
)

// probeSocket cannot look without reading here, so a short read must tell.
func probeSocket(net.Conn) (wait time.Duration, sound bool) { return time.Millisecond, true }
