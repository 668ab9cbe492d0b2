package view

import (
	"testing"

	"github.com/askhook/askhook/openapi"
)

func TestAGroupsNameAloneJoinsNoQuestions(t *testing.T) {
	type question = openapi.Question
	for name, c := range map[string]struct {
		a, b question
		want bool
	}{
		"one session":  {question{SessionID: "s", Cwd: "/a"}, question{SessionID: "s", Cwd: "/a/sub"}, true},
		"one folder":   {question{Cwd: "/a"}, question{Cwd: "/a"}, true},
		"two folders":  {question{Cwd: "/a"}, question{Cwd: "/b"}, false},
		"two sessions": {question{SessionID: "s"}, question{SessionID: "t"}, false},
		"two hosts":    {question{Host: "a"}, question{Host: "b"}, false},
		"two agents":   {question{Agent: "codex"}, question{Agent: "gemini"}, false},
	} {
		c.a.ID, c.a.Group, c.b.ID, c.b.Group = "a", "setup", "b", "setup"
		if got := HasSibling(c.a, []question{c.a, c.b}); got != c.want {
			t.Errorf("%s: HasSibling = %t", name, got)
		}
	}
}
