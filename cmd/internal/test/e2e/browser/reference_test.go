//go:build e2e

package browser

import (
	"testing"
)

// This browser resolves no name, and the console would report a request that the policy blocked.
func TestTheReferenceWorksOfflineAndCallsThisService(t *testing.T) {
	service, b := signedIn(t, "/")
	b.open(service.URL + "/docs")

	b.click(".webhooks .opblock-summary-control", "An agent asks a question")
	b.see(".webhooks .opblock-body", "answer_url")

	b.click(".opblock-summary-control", "/v1/whoami")
	b.click("#operations-Access-whoami button", "Try it out")
	b.click("button", "Execute")
	b.see(".request-url", service.URL+"/v1/whoami")
	b.see(".live-responses-table", `"role": "admin"`)
}

func TestTheReferenceGivesAnOperationsRoles(t *testing.T) {
	service, b := signedIn(t, "/")
	b.open(service.URL + "/docs")
	b.click(".opblock-summary", "List events")
	b.see(".opblock.is-open", "Roles: admin.")
}
