//go:build unix

package webhook

import (
	"errors"
	"net"
	"syscall"
	"time"
)

// probeSocket reports whether a socket is open with nothing to read, and how
// long a read must still wait to be sure of that.
func probeSocket(socket net.Conn) (wait time.Duration, sound bool) {
	raw, err := socket.(*net.TCPConn).SyscallConn()
	if err != nil {
		return 0, false
	}
	err = raw.Control(func(fd uintptr) {
		var next [1]byte
		_, _, err := syscall.Recvfrom(int(fd), next[:], syscall.MSG_PEEK) // Go's sockets never block.
		sound = errors.Is(err, syscall.EAGAIN)
	})
	return 0, sound && err == nil
}
