package webhook

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

var testEvent = Event{ID: "evt_1", Type: "build.finished", Timestamp: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC), Data: []byte(`{"ok":true}`)}

// prepare returns the request that a Sender would make, and its body.
func prepare(t *testing.T, target Target, event Event, at time.Time) (*http.Request, []byte) {
	t.Helper()
	req, err := target.request(t.Context(), event, at)
	if err != nil {
		t.Fatal(err)
	}
	body, _ := io.ReadAll(req.Body)
	req.Body = io.NopCloser(bytes.NewReader(body))
	return req, body
}

func TestEitherSecretOfARotationVerifiesAndNoOther(t *testing.T) {
	newer, older := NewSecret(), NewSecret()
	req, body := prepare(t, Target{URL: "http://example.com", Secrets: []Secret{newer, older}}, testEvent, time.Now())
	for secret, want := range map[string]bool{string(newer): true, string(older) + "\r\n": true, string(NewSecret()): false, "": false, "whsec_": false} {
		if err := Verify(secret, req.Header, body); (err == nil) != want {
			t.Errorf("Verify(%q) = %v", secret, err)
		}
	}
	if Verify(string(newer), req.Header, append(body, ' ')) == nil {
		t.Error("a changed body verifies")
	}
}

func TestParseSecret(t *testing.T) {
	ofSize := func(n int) string { return "whsec_" + base64.StdEncoding.EncodeToString(bytes.Repeat([]byte{7}, n)) }
	for text, want := range map[string]bool{
		ofSize(24): true, ofSize(64): true, " " + ofSize(32) + "\n": true,
		ofSize(23): false, ofSize(65): false, ofSize(32)[6:]: false, ofSize(32) + "!": false, ofSize(24) + "\nAAAA": false,
	} {
		secret, err := ParseSecret(text)
		if (err == nil) != want || (want && string(secret) != strings.TrimSpace(text)) {
			t.Errorf("ParseSecret(%q) = %q, %v", text, string(secret), err)
		}
	}
}

func TestASecretHidesItself(t *testing.T) {
	secret := NewSecret()
	target := Target{Secrets: []Secret{secret}}
	var shown bytes.Buffer
	fmt.Fprintf(&shown, "%v %s %q %#v %+v %#v", secret, secret, secret, secret, target, target)
	slog.New(slog.NewJSONHandler(&shown, nil)).Info("added", "secret", secret)
	if strings.Contains(shown.String(), string(secret[6:])) {
		t.Errorf("the secret shows in %s", &shown)
	}
}

func TestHandlerTakesOnlyFreshSignedEvents(t *testing.T) {
	secret := NewSecret()
	for name, c := range map[string]struct {
		secret string
		format Format
		age    time.Duration
		change func(*http.Request)
		fails  error
		status int
	}{
		"signed":         {secret: string(secret), status: 204},
		"receiver fails": {secret: string(secret), fails: errors.New("private words"), status: 500},
		"another secret": {secret: string(NewSecret()), status: 401},
		"replayed":       {secret: string(secret), age: 6 * time.Minute, status: 401},
		"unsigned":       {secret: string(secret), change: func(r *http.Request) { r.Header.Del("webhook-signature") }, status: 401},
		"no secret set":  {status: 500},
		"another format": {secret: string(secret), format: Slack, status: 400},
		"GET":            {secret: string(secret), change: func(r *http.Request) { r.Method = http.MethodGet }, status: 405},
		"huge":           {secret: string(secret), change: func(r *http.Request) { r.Body = io.NopCloser(bytes.NewReader(make([]byte, maxBodyBytes+1))) }, status: 413},
	} {
		t.Run(name, func(t *testing.T) {
			req, _ := prepare(t, Target{URL: "http://example.com", Format: c.format, Secrets: []Secret{secret}}, testEvent, time.Now().Add(-c.age))
			if c.change != nil {
				c.change(req)
			}
			received, reply := false, httptest.NewRecorder()
			Handler(c.secret, func(context.Context, Event) error { received = true; return c.fails }).ServeHTTP(reply, req)
			if reply.Code != c.status || received != (c.status == 204 || c.fails != nil) || strings.Contains(reply.Body.String(), "private words") {
				t.Errorf("replied %d %q, received %t; want %d", reply.Code, reply.Body, received, c.status)
			}
		})
	}
}
