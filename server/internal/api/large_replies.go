package api

import (
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/labstack/echo/v4"
)

const (
	// A reply is large from this size on. A smaller one soon fits in the connection's buffers.
	largeReplyBytes = 256 << 10
	// maxUnreadBytes bounds the large replies that wait for their readers, all together.
	maxUnreadBytes = 32 << 20
)

// largeReplies bounds the memory that stalled readers can hold. A reply stays in memory until its
// reader has taken it, so past maxUnreadBytes the one that has waited longest is cut off.
type largeReplies struct {
	mu     sync.Mutex
	unread []*limitedWriter // oldest first
	bytes  int
}

// limit is middleware for the requests that can ask for much and send little.
func (l *largeReplies) limit(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if c.Request().Method == http.MethodGet {
			c.Response().Writer = &limitedWriter{ResponseWriter: c.Response().Writer, replies: l}
		}
		return next(c)
	}
}

type limitedWriter struct {
	http.ResponseWriter
	replies *largeReplies
	size    int // of the write in progress
}

// Unwrap is for [http.ResponseController].
func (w *limitedWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *limitedWriter) Write(body []byte) (int, error) {
	if len(body) >= largeReplyBytes {
		w.replies.add(w, len(body))
		defer w.replies.remove(w)
	}
	return w.ResponseWriter.Write(body)
}

func (l *largeReplies) add(w *limitedWriter, size int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for len(l.unread) > 0 && l.bytes+size > maxUnreadBytes {
		oldest := l.unread[0]
		l.unread, l.bytes = slices.Delete(l.unread, 0, 1), l.bytes-oldest.size
		_ = http.NewResponseController(oldest).SetWriteDeadline(time.Now()) // It fails only if the connection has ended.
	}
	w.size = size
	l.unread, l.bytes = append(l.unread, w), l.bytes+size
}

func (l *largeReplies) remove(w *limitedWriter) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if i := slices.Index(l.unread, w); i >= 0 {
		l.unread, l.bytes = slices.Delete(l.unread, i, i+1), l.bytes-w.size
	}
}
