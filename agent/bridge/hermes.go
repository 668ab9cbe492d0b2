package bridge

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/askhook/askhook/agent/hooks"
	"github.com/askhook/askhook/openapi"
)

// hermesGateTime ends a decision before Hermes ends the hook, at 300 s.
const hermesGateTime = 295 * time.Second

// hermesFields is a payload's "extra".
type hermesFields struct {
	Model      string `json:"model"`
	Platform   string `json:"platform"`
	SessionKey string `json:"session_key"`
	Reason     string `json:"reason"`
	TurnID     string `json:"turn_id"`
	CallID     string `json:"tool_call_id"`

	Question    string          `json:"question"`
	Choices     json.RawMessage `json:"choices"`
	MultiSelect bool            `json:"multi_select"`

	Surface   string `json:"surface"`
	Command   string `json:"command"`
	AliasUsed string `json:"alias_used"`
	ArgsRaw   string `json:"args_raw"`

	Coding        bool     `json:"coding"`
	Attempt       int      `json:"attempt"`
	FinalResponse string   `json:"final_response"`
	ChangedPaths  []string `json:"changed_paths"`

	Response    string `json:"assistant_response"`
	Interrupted bool   `json:"interrupted"`
	Failed      bool   `json:"failed"`
}

// hermes handles an event of Hermes, which has the hooks itself and lacks only
// the service. A pre_tool_call hook that runs out of time blocks the tool, so
// none waits for a person.
func (e *event) hermes(ctx context.Context) (*reply, error) {
	extra := e.Extra
	switch e.Name {
	case "on_session_start":
		return nil, e.startSession(ctx, cmp.Or(extra.Reason, "startup"))
	case "pre_command":
		e.hooks.Observe(ctx, hooks.Command{
			Origin: e.origin, Surface: extra.Surface, SessionKey: extra.SessionKey,
			Command: extra.Command, AliasUsed: extra.AliasUsed, ArgsRaw: extra.ArgsRaw,
		})
	case "pre_llm_call":
		return nil, e.beginTurn(ctx, extra.TurnID)
	case "pre_tool_call":
		if e.Tool == "clarify" {
			return nil, e.hermesAsks(ctx, questionsIn(e.Input))
		}
	case "on_clarify":
		return nil, e.hermesAsks(ctx, []openapi.NewQuestion{{Question: extra.Question, Choices: extra.Choices, MultiSelect: extra.MultiSelect}})
	case "post_tool_call":
		if e.Tool == "clarify" {
			return nil, e.endCall(ctx, e.hermesCall(questionsIn(e.Input)), provesNothing)
		}
	case "pre_verify":
		return e.hermesGate(ctx), nil
	case "post_llm_call":
		e.state.remove(responseFile)
		return nil, e.state.create(responseFile, shorten(extra.Response, maxResponse))
	case "on_session_end": // It fires after every turn.
		end := hooks.TurnEnd{TurnID: extra.TurnID, Outcome: hooks.Completed}
		if extra.Interrupted {
			end.Outcome = hooks.Interrupted
		} else if extra.Failed {
			end.Outcome = hooks.Failed
		}
		e.state.load(responseFile, &end.FinalResponse)
		e.endTurn(ctx, end)
	case "on_session_finalize":
		return nil, e.endSession(ctx, cmp.Or(extra.Reason, "exit"))
	}
	return nil, nil
}

func (e *event) hermesCall(questions []openapi.NewQuestion) call {
	if len(questions) == 0 {
		return newCall(e.Extra.CallID)
	}
	return newCall(e.Extra.CallID, strings.TrimSpace(questions[0].Question))
}

// hermesAsks shows a question once, even if both of its triggers are installed.
func (e *event) hermesAsks(ctx context.Context, questions []openapi.NewQuestion) error {
	c := e.hermesCall(questions)
	if slices.ContainsFunc(e.state.marks(turnPrompt), func(m mark) bool { return m.shape == c.shape }) {
		return nil
	}
	return e.notify(ctx, newMark(turnPrompt, c), questions)
}

// hermesGate consults the webhooks. Hermes keeps its own evidence, counts its
// own attempts and runs its own local gates.
func (e *event) hermesGate(ctx context.Context) *reply {
	ctx, cancel := context.WithTimeout(ctx, hermesGateTime)
	defer cancel()
	webhooks := hooks.New(hooks.Config{Service: e.asker.Service, ServiceTimeout: patience, Logger: e.log})
	verdict := webhooks.PreVerify(ctx, hooks.Verify{
		Origin: e.origin, Coding: e.Extra.Coding, Attempt: e.Extra.Attempt,
		FinalResponse: shorten(e.Extra.FinalResponse, maxResponse), ChangedPaths: append([]string{}, e.Extra.ChangedPaths...),
	})
	if verdict.Notice != "" {
		e.log.Warn(verdict.Notice)
	}
	if verdict.Message == "" {
		return nil
	}
	return &reply{Action: "continue", Message: verdict.Message}
}
