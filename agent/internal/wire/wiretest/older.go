// Package wiretest makes the real service act as an older one.
package wiretest

import (
	"bytes"
	"io"
	"net/http"
)

// Unaware is an HTTP client through which the service does not know the listed
// fields. It renames them in the request, so that the service itself refuses
// them, and gives them their names back in the refusal.
type Unaware []string

const prefix = "unheard_of_"

// Do sends a request.
func (fields Unaware) Do(req *http.Request) (*http.Response, error) {
	if req.Body != nil {
		body, err := io.ReadAll(req.Body)
		if err != nil {
			return nil, err
		}
		for _, field := range fields {
			body = bytes.ReplaceAll(body, []byte(`"`+field+`":`), []byte(`"`+prefix+field+`":`))
		}
		req.Body, req.GetBody, req.ContentLength = io.NopCloser(bytes.NewReader(body)), nil, int64(len(body))
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil || resp.StatusCode != http.StatusUnprocessableEntity {
		return resp, err
	}
	defer resp.Body.Close()
	refusal, err := io.ReadAll(resp.Body)
	resp.Body = io.NopCloser(bytes.NewReader(bytes.ReplaceAll(refusal, []byte(prefix), nil)))
	return resp, err
}
