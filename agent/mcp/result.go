package mcp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"strings"
	"unicode/utf8"

	mcpgo "github.com/mark3labs/mcp-go/mcp"

	"github.com/askhook/askhook/openapi"
	"github.com/askhook/askhook/openapi/display"
)

const (
	maxResultBytes = 64 << 10
	cutMarker      = "\n… [truncated at 64 KiB]"
)

// convertResult turns a tool's result into an MCPResult. One that is too large is cut, and stays Ok.
func convertResult(result *mcpgo.CallToolResult) openapi.MCPResult {
	var blocks []string
	for _, content := range result.Content {
		if block, ok := mcpgo.AsTextContent(content); ok {
			blocks = append(blocks, block.Text)
		}
	}
	reply := openapi.MCPResult{Ok: !result.IsError}
	text, truncated := cut(strings.Join(blocks, "\n"))
	if reply.Ok {
		reply.Result = &text
	} else {
		reply.Error = cmp.Or(text, "the tool failed and gave no reason")
	}
	structured := result.RawStructuredContent
	if len(structured) <= maxResultBytes && string(structured) != "null" {
		reply.StructuredContent = structured
	}
	reply.Truncated = truncated || len(structured) > maxResultBytes
	return reply
}

func failure(err error) openapi.MCPResult {
	text, truncated := cut(err.Error())
	return openapi.MCPResult{Error: text, Truncated: truncated}
}

// cut shortens text to maxResultBytes plus the marker, and reports whether it did.
func cut(text string) (string, bool) {
	if head := display.Head(text, maxResultBytes, utf8.RuneLen); len(head) < len(text) {
		return head + cutMarker, true
	}
	return text, false
}

// asObject checks a call's arguments. None at all become an empty object.
func asObject(arguments json.RawMessage) (json.RawMessage, error) {
	arguments = bytes.TrimSpace(arguments)
	if len(arguments) == 0 || string(arguments) == "null" {
		return json.RawMessage("{}"), nil
	}
	if arguments[0] != '{' || !json.Valid(arguments) {
		return nil, errors.New(`the arguments must be one JSON object, such as {"query": "retries"}`)
	}
	return arguments, nil
}
