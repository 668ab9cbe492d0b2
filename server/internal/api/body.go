package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
	"github.com/labstack/echo/v4"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/askhook/askhook/server/internal/problem"
)

const (
	maxBodyBytes = 1 << 20
	maxDepth     = 64
	// maxIntegerFields is more than any request has.
	maxIntegerFields = 4
)

// A binder reads a body as JSON, whatever its content type says. For an empty
// one it returns io.EOF, which a handler with an optional body ignores.
type binder struct{}

func (binder) Bind(target any, c echo.Context) error {
	body, err := readBody(c)
	if err != nil {
		return err
	}
	switch {
	case !utf8.Valid(body) || bytes.IndexByte(body, 0) >= 0:
		return badJSON("The body is not UTF-8. Save it as UTF-8, or as UTF-16 with a byte-order mark.")
	case tooDeep(body):
		return badJSON("The body nests more than %d levels deep. Flatten it.", maxDepth)
	}
	return decode(body, target, maxIntegerFields)
}

// decode reads one JSON value. JSON Schema counts 60.0 as an integer and Go
// does not, so it respells up to that many numbers.
func decode(body []byte, target any, respellings int) error {
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(target); err != nil {
		if respelled, ok := respellInteger(body, err); ok && respellings > 0 {
			return decode(respelled, target, respellings-1)
		}
		return explain(err, target)
	}
	if len(bytes.TrimSpace(body[decoder.InputOffset():])) > 0 {
		return badJSON("The body goes on after its JSON object, at byte %d. Send one object.", decoder.InputOffset())
	}
	return nil
}

func respellInteger(body []byte, err error) ([]byte, bool) {
	wrong, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok || wrong.Type.Kind() != reflect.Int {
		return nil, false
	}
	literal := strings.TrimPrefix(wrong.Value, "number ")
	before, found := bytes.CutSuffix(body[:wrong.Offset], []byte(literal))
	number, err := strconv.ParseFloat(literal, 64)
	if !found || err != nil || number != float64(int32(number)) {
		return nil, false
	}
	return slices.Concat(before, []byte(strconv.Itoa(int(number))), body[wrong.Offset:]), true
}

func readBody(c echo.Context) ([]byte, error) {
	request := c.Request()
	// Room for a typical body, but not for whatever a slow client announces.
	buffer := bytes.NewBuffer(make([]byte, 0, min(max(request.ContentLength, 0), 16<<10)+bytes.MinRead))
	_, err := buffer.ReadFrom(http.MaxBytesReader(c.Response().Writer, request.Body, maxBodyBytes))
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		return nil, problem.New(http.StatusRequestEntityTooLarge, "too_large", "The body is larger than 1 MiB. Send less, or a link to the rest.")
	} else if err != nil {
		return nil, problem.New(http.StatusBadRequest, "incomplete_body", "The body did not arrive whole and in time. Send it again.")
	}
	body := buffer.Bytes()
	if len(body) > 0 && body[0] >= utf8.RuneSelf {
		body, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), body) // What it cannot decode fails as JSON.
	}
	return body, nil
}

func tooDeep(body []byte) bool {
	if bytes.Count(body, []byte("{"))+bytes.Count(body, []byte("[")) <= maxDepth {
		return false
	}
	depth, quoted := 0, false
	for i := 0; i < len(body) && depth <= maxDepth; i++ {
		switch c := body[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		}
	}
	return depth > maxDepth
}

func explain(err error, target any) error {
	if errors.Is(err, io.EOF) {
		return io.EOF
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return problem.WrongType("", wrong)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return badJSON("The body is not JSON: %v, at byte %d. Check its quotes and commas.", syntax, syntax.Offset)
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return badJSON("The body ends in the middle of its JSON. Check its quotes and brackets.")
	}
	if quoted, unknown := strings.CutPrefix(err.Error(), "json: unknown field "); unknown {
		name, _ := strconv.Unquote(quoted)
		return unknownField(name[:min(len(name), 80)], target)
	}
	// What is left comes from a field that decodes itself.
	for field := range reflect.TypeOf(target).Elem().Fields() {
		if field.Type == reflect.TypeFor[time.Time]() {
			return problem.Invalid(jsonName(field), "must be an RFC 3339 time, such as 2026-12-25T09:30:00Z")
		}
	}
	return badJSON("The body does not fit this route: %v.", err)
}

func unknownField(name string, target any) error {
	var known []string
	for field := range reflect.TypeOf(target).Elem().Fields() {
		known = append(known, jsonName(field))
		if meant := jsonName(field); levenshtein.ComputeDistance(name, meant) <= len(meant)/3 || strings.HasPrefix(meant, name+"_") {
			return problem.Invalid(name, "is not a field of this request. Did you mean %s?", meant)
		}
	}
	return problem.Invalid(name, "is not a field of this request: use %s", either(known))
}

func jsonName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name
}

func badJSON(format string, args ...any) error {
	return problem.New(http.StatusBadRequest, "invalid_json", format, args...)
}
