package webhook

import (
	"encoding/json"
	"net/http"
	"strconv"
	"time"
)

// retryAfter returns the pause that a reply asks for, or 0. Retry-After holds
// seconds or a date. Discord gives a finer figure in the body.
func retryAfter(header http.Header, reply []byte, format Format, now time.Time) time.Duration {
	if format == Discord {
		var limited struct {
			RetryAfter float64 `json:"retry_after"`
		}
		if json.Unmarshal(reply, &limited) == nil && limited.RetryAfter > 0 {
			return seconds(limited.RetryAfter)
		}
	}
	value := header.Get("Retry-After")
	if n, err := strconv.ParseFloat(value, 64); err == nil && n > 0 {
		return seconds(n)
	}
	date, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	// The receiver's clock may differ from ours, and it wrote both dates.
	if theirNow, err := http.ParseTime(header.Get("Date")); err == nil {
		now = theirNow
	}
	return max(date.Sub(now), 0)
}

// seconds stops at a century, well short of overflowing a Duration.
func seconds(n float64) time.Duration {
	const century = 100 * 365 * 24 * 60 * 60
	return time.Duration(min(n, century) * float64(time.Second))
}
