package agents_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/askhook/askhook/cmd/internal/test/rig"
	"github.com/askhook/askhook/openapi"
)

func TestSIGTERMWithdrawsAWaitingHooksQuestions(t *testing.T) {
	r := served(t, "claude")
	hook := r.start("permission-request-ask-multi")
	asked := r.service.AwaitPending(2)
	hook.Stop()
	r.expect("the reply", "", r.reply(hook))
	r.expectCancelled(openapi.ReasonInterrupted, asked...)
}

func TestAKilledHooksQuestionIsAbandoned(t *testing.T) {
	r := served(t, "claude")
	service := httputil.NewSingleHostReverseProxy(rig.Must(url.Parse(r.service.URL))(t))
	r.through(r.service.AgentToken, func(w http.ResponseWriter, req *http.Request) { // It shortens the lease.
		body, _ := io.ReadAll(req.Body)
		body = bytes.Replace(body, []byte(`"lease_seconds":10`), []byte(`"lease_seconds": 1`), 1)
		req.Body = io.NopCloser(bytes.NewReader(body))
		service.ServeHTTP(w, req)
	})
	hook := r.start("permission-request-ask-single")
	asked := r.service.AwaitPending(1)
	hook.Kill()
	r.service.AwaitPending(0)
	r.expectCancelled(openapi.ReasonAbandoned, asked...)
}

func TestAHookOutlivesNoAgent(t *testing.T) {
	r := served(t, "claude")
	agent, output, err := os.Pipe()
	rig.Check(t, err)
	defer output.Close()
	cmd := r.home.Command("hook", "claude")
	cmd.Stdin, cmd.Stdout = strings.NewReader(r.payload("permission-request-bash")), output
	hook := rig.Start(t, cmd)
	asked := r.service.AwaitPending(1)
	rig.Check(t, agent.Close())
	hook.Wait().OK()
	r.expectCancelled(openapi.ReasonInterrupted, asked...)
}

func TestAHundredHooksAtOnceLoseNoEvidence(t *testing.T) {
	r := served(t, "claude")
	var hooks []*rig.Process
	var want []any
	for i := range 100 {
		path := r.file(fmt.Sprintf("%03d.go", i))
		want = append(want, path)
		hooks = append(hooks, r.start("post-tool-write", with{"tool_use_id": path, "tool_input": with{"file_path": path, "content": strings.Repeat("x", 1000)}}))
	}
	for _, hook := range hooks {
		r.expect("a reply", "", r.reply(hook))
	}
	r.send("stop")
	r.expectEvents(openapi.TypeTurnEnd, with{"changed_paths": want})
}

const verifyOn = "agent: {verify_on_stop: true}\n"

func TestTheSettingsSwitchOnVerifyOnStop(t *testing.T) {
	r := newReplay(t, "claude")
	r.home.Write("config.yaml", verifyOn)
	r.send("post-tool-edit")
	r.expectIn(r.sentBack("stop"), "unverified", "main.go")
}
