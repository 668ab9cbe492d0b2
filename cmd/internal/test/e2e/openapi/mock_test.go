//go:build e2e

package openapi_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/google/go-cmp/cmp"

	"github.com/askhook/askhook/cmd/internal/test/rig"
	"github.com/askhook/askhook/openapi"
)

// TestPrismServesTheExamples sends each operation its example request. With
// --errors, Prism refuses a request or a reply that breaks the file.
func TestPrismServesTheExamples(t *testing.T) {
	port := rig.FreePort(t)
	prism := startTool(t, openapi.Spec(), "prism", "mock", "--errors", "--multiprocess=false", "--host", "127.0.0.1", "--port", port)
	rig.Eventually(t, "Prism to listen", func() bool { return strings.Contains(prism.Stdout(), "Prism is listening") || prism.Exited() })

	parameter := regexp.MustCompile(`\{\w+\}`)
	document := rig.Must(openapi3.NewLoader().LoadFromData([]byte(openapi.Spec())))(t)
	for path, item := range document.Paths.Map() {
		for method, operation := range item.Operations() {
			t.Run(operation.OperationID, func(t *testing.T) {
				status, body := send(t, method, "http://127.0.0.1:"+port+parameter.ReplaceAllString(path, "x"), operation)
				reply := operation.Responses.Value(strconv.Itoa(status))
				if reply == nil {
					t.Fatalf("Prism replied %d: %s", status, body)
				}
				for contentType, media := range reply.Value.Content {
					var got any = string(body)
					if contentType == "application/json" {
						rig.Check(t, json.Unmarshal(body, &got))
					}
					if diff := cmp.Diff(exampleIn(t, media), got); diff != "" {
						t.Errorf("the reply is not the example (-want +got):\n%s", diff)
					}
				}
			})
		}
	}
}

func send(t *testing.T, method, url string, operation *openapi3.Operation) (status int, reply []byte) {
	t.Helper()
	var body []byte
	if operation.RequestBody != nil {
		body = rig.Must(json.Marshal(exampleIn(t, operation.RequestBody.Value.Content.Get("application/json"))))(t)
	}
	request := rig.Must(http.NewRequestWithContext(t.Context(), method, url, bytes.NewReader(body)))(t)
	query := request.URL.Query()
	for _, parameter := range operation.Parameters {
		if p := parameter.Value; p.In == openapi3.ParameterInQuery && p.Required {
			query.Set(p.Name, fmt.Sprint(p.Example))
		}
	}
	request.URL.RawQuery = query.Encode()
	request.Header.Set("Authorization", "Bearer example")
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := http.DefaultClient.Do(request)
	rig.Check(t, err)
	defer response.Body.Close()
	return response.StatusCode, rig.Must(io.ReadAll(response.Body))(t)
}

func exampleIn(t *testing.T, media *openapi3.MediaType) any {
	t.Helper()
	if media.Example != nil {
		return media.Example
	}
	return exampleOf(t, media.Schema)
}

// exampleOf returns a schema's own example, or one put together from those of its parts.
func exampleOf(t *testing.T, schema *openapi3.SchemaRef) any {
	t.Helper()
	switch value := schema.Value; {
	case len(value.Examples) > 0:
		return value.Examples[0]
	case value.Items != nil:
		return []any{exampleOf(t, value.Items)}
	case len(value.Properties) > 0:
		object := map[string]any{}
		for name, property := range value.Properties {
			object[name] = exampleOf(t, property)
		}
		return object
	}
	t.Fatalf("the schema %q has no example", schema.Ref)
	return nil
}
