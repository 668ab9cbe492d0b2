package store

import (
	"context"
	"slices"
	"strings"

	"github.com/askhook/askhook/openapi"
	"github.com/askhook/askhook/openapi/catalog"
)

// searchBatch is how many questions a search reads at a time.
const searchBatch = 500

// search returns a page of the questions that meet c and mention every word of text. It matches
// here and not in SQL, so that both databases fold case alike, a text may have any length, and
// what is searched can change without rewriting the stored questions.
func (s *Store) search(ctx context.Context, c conditions, text string, r Range) (Page[Question], error) {
	defer s.acquireScan(ctx)()
	words := slices.Compact(slices.Sorted(strings.FieldsSeq(strings.ToLower(text))))
	var found Page[Question]
	bytes := 0
	for batch := (Range{After: r.After, Limit: searchBatch, NewestFirst: r.NewestFirst}); ; {
		read, err := page(ctx, s.read, scanQuestion, selectQuestions, "seq", c, batch)
		if err != nil {
			return Page[Question]{}, err
		}
		for _, q := range read.Items {
			if !mentions(q.Question, words) {
				continue
			}
			if len(found.Items) == r.Limit || bytes >= pageBytes {
				found.Next = found.Items[len(found.Items)-1].Seq
				return found, nil
			}
			_, size := q.seqAndSize()
			found.Items, bytes = append(found.Items, q), bytes+size
		}
		if read.Next == 0 {
			return found, nil
		}
		batch.After = read.Next
	}
}

// mentions reports whether each of the lower-case words is somewhere in what a person sees of q.
func mentions(q openapi.Question, words []string) bool {
	parts := []string{q.Question, q.Detail, q.Agent, catalog.Title(q.Agent), q.Cwd}
	// Every approval offers Allow and Deny, so only the one that was chosen counts.
	if q.Kind != openapi.KindApproval {
		parts = append(parts, q.Choices...)
	}
	if q.Answer != nil {
		parts = append(parts, q.Answer.Choices...)
		parts = append(parts, q.Answer.Text, q.Answer.By.Name)
	}
	text := strings.ToLower(strings.Join(parts, "\n"))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}
