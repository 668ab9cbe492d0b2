//go:build !unix

package bridge

import "io"

// readerGone cannot tell on this system.
func readerGone(io.Writer) bool { return false }
