package mcp

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"slices"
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
	dropped := false
	for _, content := range result.Content {
		text, whole := blockText(content)
		blocks, dropped = append(blocks, text), dropped || !whole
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
	reply.Truncated = truncated || dropped || len(structured) > maxResultBytes
	return reply
}

// blockText returns a block's text. For a block that is not text it returns a note
// in brackets, and reports false if that leaves data out.
func blockText(content mcpgo.Content) (text string, whole bool) {
	switch block := content.(type) {
	case mcpgo.TextContent:
		return block.Text, true
	case mcpgo.ResourceLink:
		return bracketed("link to a resource", block.URI, cmp.Or(block.Title, block.Name), block.Description), true
	case mcpgo.ImageContent:
		return bracketed("image left out", block.MIMEType), false
	case mcpgo.AudioContent:
		return bracketed("audio left out", block.MIMEType), false
	case mcpgo.EmbeddedResource:
		switch resource := block.Resource.(type) {
		case mcpgo.TextResourceContents:
			return bracketed("resource", resource.URI) + "\n" + resource.Text, true
		case mcpgo.BlobResourceContents:
			return blobText(resource)
		}
	}
	return bracketed("content of an unknown kind left out"), false
}

// blobText decodes a resource that is text, though its server sent it as base64.
func blobText(resource mcpgo.BlobResourceContents) (text string, whole bool) {
	data, err := base64.StdEncoding.DecodeString(resource.Blob)
	if err == nil && strings.HasPrefix(resource.MIMEType, "text/") && utf8.Valid(data) {
		return bracketed("resource", resource.URI) + "\n" + string(data), true
	}
	return bracketed("binary resource left out", resource.URI, resource.MIMEType), false
}

func bracketed(what string, facts ...string) string {
	facts = slices.DeleteFunc(facts, func(fact string) bool { return fact == "" })
	return "[" + strings.TrimSuffix(what+": "+strings.Join(facts, ", "), ": ") + "]"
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
