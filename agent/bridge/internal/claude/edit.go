package claude

import (
	"encoding/json"

	"github.com/askhook/askhook/agent/bridge/internal/adapter"
)

// takeEdit takes the arguments of Edit, MultiEdit or Write. A replace_all that is true stays in args.
func (p *Payload) takeEdit(tool string, args adapter.Arguments) adapter.Edit {
	path := args.Take("file_path")
	edit := adapter.Edit{Path: path, Abs: p.Abs(path), Overwrite: tool == "Write"}
	switch tool {
	case "Write":
		edit.Replacements = []adapter.Replacement{{New: args.Take("content")}}
	case "Edit":
		edit.Replacements = []adapter.Replacement{takeReplacement(args)}
	case "MultiEdit":
		edit.Replacements = takeReplacements(args)
	}
	// Text that is no string stays in args, and nobody can say what it would do to the file.
	if args["content"] != nil || args["old_string"] != nil || args["new_string"] != nil {
		edit.Abs = ""
	}
	return edit
}

func takeReplacement(args adapter.Arguments) adapter.Replacement {
	args.DropIfFalse("replace_all")
	return adapter.Replacement{Old: args.Take("old_string"), New: args.Take("new_string"), All: adapter.Lenient[bool](args["replace_all"])}
}

// takeReplacements takes MultiEdit's list. If an entry holds more than its two
// texts, such as a replace_all, the list stays in args and so is shown as well.
func takeReplacements(args adapter.Arguments) (replacements []adapter.Replacement) {
	var entries []adapter.Arguments
	if json.Unmarshal(args["edits"], &entries) != nil {
		return nil
	}
	allTaken := true
	for _, entry := range entries {
		replacements = append(replacements, takeReplacement(entry))
		allTaken = allTaken && len(entry) == 0
	}
	if allTaken {
		delete(args, "edits")
	}
	return replacements
}
