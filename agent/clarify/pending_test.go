package clarify

import (
	"testing"
	"time"

	"github.com/askhook/askhook/openapi"
)

func TestAJumpOfTheWallClockDoesNotExpireAQuestion(t *testing.T) {
	p, err := new(Asker).newPending(openapi.NewQuestion{Question: "Name?", TimeoutSeconds: new(3600)})
	if err != nil {
		t.Fatal(err)
	}
	if p.deadline == p.deadline.Round(0) { //nolint:staticcheck // Unlike Equal, == sees the monotonic reading that Round strips.
		t.Error("the deadline is on the wall clock")
	}
	p.question.ExpiresAt = new(time.Now().Add(-48 * time.Hour).UTC()) // As it looks once the clock has jumped ahead.
	if left := *requestFor(p.question, time.Until(p.deadline)).TimeoutSeconds; left < 3000 {
		t.Errorf("it would be asked again for %d seconds, want about an hour", left)
	}
}
