package webhook

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"html"
	"io"
	"net"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/askhook/askhook/openapi/display"
)

const (
	maxExcerptBytes = 1 << 10
	// A whole path or value is hidden from minSecretBytes on, and one word of
	// it from minSecretWordBytes on. Shorter ones match ordinary text.
	minSecretBytes, minSecretWordBytes = 4, 8
)

// Redact returns the scheme and host of a URL, whose other parts may be secret.
func Redact(rawURL string) string {
	u, err := url.Parse(rawURL)
	if err != nil || u.Scheme == "" || u.Host == "" {
		return "[invalid URL]"
	}
	return u.Scheme + "://" + u.Host
}

// cause says why an exchange failed. It never passes on the text of an error
// that it does not know, since those of net/http quote URLs and replies.
func cause(err error, took time.Duration) string {
	if opErr, ok := errors.AsType[*net.OpError](err); ok && opErr.Op == "proxyconnect" {
		return "the proxy cannot be reached: " + cause(opErr.Err, took)
	}
	if refusal, ok := errors.AsType[refusalError](err); ok {
		return refusal.Error()
	}
	if dnsErr, ok := errors.AsType[*net.DNSError](err); ok {
		if dnsErr.IsNotFound {
			return "no such host"
		}
		return "the host's name could not be looked up"
	}
	if certErr, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "the TLS certificate is refused: " + cut(display.OneLine(strings.TrimPrefix(certErr.Err.Error(), "x509: ")), 200)
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok || errors.Is(err, http.ErrSchemeMismatch) {
		return "it does not speak TLS; try http:// or another port"
	}
	if netErr, ok := errors.AsType[net.Error](err); ok && netErr.Timeout() {
		return fmt.Sprintf("timeout: no complete reply within %v", took.Round(100*time.Millisecond))
	}
	if opErr, ok := errors.AsType[*net.OpError](err); ok {
		return opErr.Err.Error() // the system's words, such as "connect: connection refused"
	}
	switch {
	case errors.Is(err, context.Canceled):
		return "the attempt was cancelled"
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return "the connection closed before the reply was complete"
	}
	return "no valid HTTP reply came"
}

// excerpt returns the start of a reply, fit for the delivery log. Receivers
// repeat what they were sent: a 404 page names the path, and ntfy returns the
// topic and the answer link.
func excerpt(reply []byte, target Target, event Event) string {
	text := string(reply)
	if len(text) >= minSecretBytes {
		for _, secret := range secretsOf(target, event) {
			text = strings.ReplaceAll(text, secret, hidden)
		}
	}
	text = text[:min(len(text), 2*maxExcerptBytes)]
	return display.Cut(display.Visible(text), maxExcerptBytes, utf8.RuneLen, ellipsis)
}

// secretsOf lists what a request holds that no record may show, in the
// spellings that a receiver is likely to repeat, longest first.
func secretsOf(target Target, event Event) []string {
	var secrets []string
	add := func(secret string, minBytes int) {
		if len(secret) >= minBytes {
			secrets = append(secrets, secret, html.EscapeString(secret), strings.ReplaceAll(secret, "/", `\/`))
		}
	}
	addWithWords := func(secret string) {
		add(secret, minSecretBytes)
		for word := range strings.FieldsFuncSeq(secret, func(r rune) bool { return strings.ContainsRune("/?&=;, ", r) }) {
			add(word, minSecretWordBytes)
		}
	}
	if u, err := url.Parse(target.URL); err == nil {
		query, _ := url.QueryUnescape(u.RawQuery)
		password, _ := u.User.Password()
		for _, part := range []string{u.Path, u.EscapedPath(), u.RawQuery, query, u.User.Username(), password} {
			addWithWords(part)
		}
		if u.User != nil {
			add(base64.StdEncoding.EncodeToString([]byte(u.User.Username()+":"+password)), minSecretBytes)
		}
		if target.Format == Ntfy {
			add(path.Base(u.Path), minSecretBytes)
		}
	}
	for _, value := range target.Headers {
		addWithWords(value)
	}
	for _, secret := range target.Secrets {
		add(strings.TrimPrefix(string(secret), secretPrefix), minSecretBytes)
	}
	add(path.Base(event.AnswerURL), minSecretBytes)

	slices.SortFunc(secrets, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return slices.Compact(secrets)
}
