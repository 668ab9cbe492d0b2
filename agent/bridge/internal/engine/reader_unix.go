//go:build unix

package engine

import (
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// readerGone reports whether output is a pipe or a socket that nobody reads any
// more. An agent that is killed outright sends its hooks no signal.
func readerGone(output io.Writer) bool {
	file, ok := output.(*os.File)
	if !ok {
		return false
	}
	polled := []unix.PollFd{{Fd: int32(file.Fd()), Events: unix.POLLOUT}}
	_, err := unix.Poll(polled, 0)
	return err == nil && polled[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0
}
