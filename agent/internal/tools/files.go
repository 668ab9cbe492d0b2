package tools

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/askhook/askhook/agent/internal/model"
)

func readFileTool(env Env) tool {
	type arguments struct {
		Path          string
		Offset, Limit int
	}
	return tool{
		Spec: model.Spec{
			Name:        "read_file",
			Description: "Read a text file of the workspace. A long file comes in parts.",
			Schema: []byte(`{"type": "object", "required": ["path"], "properties": {
				"path": {"type": "string", "description": "Relative to the workspace."},
				"offset": {"type": "integer", "description": "The first line to read, counting from 1."},
				"limit": {"type": "integer", "description": "How many lines to read."}}}`),
		},
		readOnly: true,
		run: typed(func(_ context.Context, a arguments) (string, error) {
			content, err := env.Workspace.Read(a.Path)
			if err != nil {
				return "", err
			}
			return excerpt(content, max(a.Offset, 1), a.Limit)
		}),
	}
}

// excerpt returns up to limit lines, or all that fit, from line first on.
func excerpt(content string, first, limit int) (string, error) {
	lines := slices.Collect(strings.Lines(content))
	if len(lines) == 0 {
		return "(The file is empty.)", nil
	}
	if first > len(lines) {
		return "", fmt.Errorf("the file has only %d lines", len(lines))
	}
	var part strings.Builder
	for i, line := range lines[first-1:] {
		if i > 0 && (i == limit || part.Len()+len(line) > maxOutput) {
			fmt.Fprintf(&part, "\n(Lines %d to %d of %d. Go on with offset %d.)", first, first+i-1, len(lines), first+i)
			break
		}
		part.WriteString(clip(line, maxOutput))
	}
	return part.String(), nil
}

func writeFileTool(env Env) tool {
	type arguments struct {
		Path    string
		Content *string
	}
	return tool{
		Spec: model.Spec{
			Name:        "write_file",
			Description: "Create a file of the workspace, or replace all of it. To change a part, use patch.",
			Schema: []byte(`{"type": "object", "required": ["path", "content"], "properties": {
				"path": {"type": "string", "description": "Relative to the workspace. Missing folders are made."},
				"content": {"type": "string"}}}`),
		},
		run: typed(func(_ context.Context, a arguments) (string, error) {
			if a.Content == nil {
				return "", errors.New("content is missing")
			}
			return fmt.Sprintf("Wrote %d bytes to %s.", len(*a.Content), a.Path), env.edit(a.Path, *a.Content)
		}),
	}
}

type patch struct {
	Path       string
	Old        string  `json:"old_string"`
	New        *string `json:"new_string"`
	ReplaceAll bool    `json:"replace_all"`
}

func patchTool(env Env) tool {
	return tool{
		Spec: model.Spec{
			Name:        "patch",
			Description: "Replace an exact piece of text in a file of the workspace. Read the file first.",
			Schema: []byte(`{"type": "object", "required": ["path", "old_string", "new_string"], "properties": {
				"path": {"type": "string", "description": "Relative to the workspace."},
				"old_string": {"type": "string", "description": "The text as it stands, indentation included. It must occur once."},
				"new_string": {"type": "string", "description": "What takes its place."},
				"replace_all": {"type": "boolean", "description": "Replace every occurrence."}}}`),
		},
		run: typed(func(_ context.Context, p patch) (string, error) {
			content, err := env.Workspace.Read(p.Path)
			if err != nil {
				return "", err
			}
			if content, err = p.apply(content); err != nil {
				return "", err
			}
			return "Patched " + p.Path + ".", env.edit(p.Path, content)
		}),
	}
}

func (p patch) apply(content string) (string, error) {
	if p.Old == "" || p.New == nil {
		return "", errors.New("give both old_string and new_string")
	}
	old, replacement := p.Old, *p.New
	if crlf := strings.Count(content, "\r\n"); crlf > 0 && crlf == strings.Count(content, "\n") {
		toCRLF := strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n") // models write \n whatever the file has
		old, replacement = toCRLF.Replace(old), toCRLF.Replace(replacement)
	}
	switch count := strings.Count(content, old); {
	case count == 0:
		return "", fmt.Errorf("old_string is not in %s. Read the file again and copy the text exactly", p.Path)
	case count > 1 && !p.ReplaceAll:
		return "", fmt.Errorf("old_string occurs %d times in %s. Add the lines around it, or set replace_all", count, p.Path)
	}
	return strings.ReplaceAll(content, old, replacement), nil
}

// edit writes a file and tells the ledger.
func (env Env) edit(path, content string) error {
	written, err := env.Workspace.write(path, content)
	if err != nil {
		return err
	}
	if err := env.Ledger.RecordEdit(written); err != nil {
		env.Note("The edit is made, but verify-on-stop and pre_verify will not know of it: %v", err)
	}
	return nil
}
