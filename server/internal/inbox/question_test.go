package inbox

import (
	"cmp"
	"encoding/json"
	"flag"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/askhook/askhook/openapi"
)

func TestAQuestionSettlesOnceAndOnlyAsItAllows(t *testing.T) {
	if err := flag.Set("rapid.seed", cmp.Or(os.Getenv("RAPID_SEED"), "1")); err != nil {
		t.Fatal(err)
	}
	labels := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", openapi.Allow, openapi.Deny}), 0, 3)

	rapid.Check(t, func(t *rapid.T) {
		now := time.Unix(1e9, 0)
		request := openapi.NewQuestion{
			Question: "?", Kind: openapi.KindApproval, MultiSelect: rapid.Bool().Draw(t, "multi"),
			TerminalOnly: rapid.IntRange(0, 5).Draw(t, "terminal") == 5, TimeoutSeconds: new(rapid.IntRange(0, 60).Draw(t, "timeout")),
		}
		if rapid.Bool().Draw(t, "question") {
			request.Kind = openapi.KindQuestion
			request.Choices, _ = json.Marshal(labels.Draw(t, "choices"))
		}
		q, err := newQuestion(request, "qst_1", now)
		if err != nil {
			t.Fatal(err)
		}

		step := func(next openapi.Question, err error) {
			if changed := !reflect.DeepEqual(next, q); changed && (err != nil || q.Status != openapi.QuestionPending) {
				t.Fatalf("%+v became %+v, with the error %v", q, next, err)
			}
			q = next
		}
		t.Repeat(map[string]func(*rapid.T){
			"answer": func(t *rapid.T) {
				given := openapi.NewAnswer{Choices: labels.Draw(t, "picked"), Text: rapid.SampledFrom([]string{"", " ", "Allow"}).Draw(t, "text")}
				by := openapi.Answerer{ID: rapid.SampledFrom([]string{"x", "y"}).Draw(t, "by")}
				next, err := answered(q, given, by, now)
				if err == nil && (next.Answer.By != by || strings.TrimSpace(next.Answer.Text) != strings.TrimSpace(given.Text)) {
					t.Fatalf("%v was told that %+v stands, but %+v does", by, given, next.Answer)
				}
				step(next, err)
			},
			"cancel": func(*rapid.T) { step(cancelled(q, "", now)) },
			"wait": func(t *rapid.T) {
				now = now.Add(time.Duration(rapid.IntRange(0, 10).Draw(t, "seconds")) * time.Second)
				step(applyExpiry(q, now), nil)
			},
			"": func(t *rapid.T) { checkQuestion(t, q, now) },
		})
	})
}

func checkQuestion(t *rapid.T, q openapi.Question, now time.Time) {
	pending, overdue := q.Status == openapi.QuestionPending, q.ExpiresAt != nil && !now.Before(*q.ExpiresAt)
	switch {
	case pending != (q.ResolvedAt == nil),
		pending && overdue,
		q.Status == openapi.QuestionExpired && !overdue,
		(q.Status == openapi.QuestionAnswered) != (q.Answer != nil),
		(q.Status == openapi.QuestionCancelled) != (q.CancelReason != ""):
		t.Fatalf("at %v the question is %+v", now, q)
	case q.Answer == nil:
		return
	}
	switch picked := q.Answer.Choices; {
	case q.TerminalOnly,
		len(picked) == 0 && strings.TrimSpace(q.Answer.Text) == "",
		len(picked) > 1 && !q.MultiSelect,
		len(picked) != 1 && q.Kind == openapi.KindApproval,
		slices.ContainsFunc(picked, func(label string) bool { return !slices.Contains(q.Choices, label) }):
		t.Fatalf("%+v took the answer %+v", q, q.Answer)
	}
}
