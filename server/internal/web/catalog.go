package web

import (
	"encoding/json"
	"fmt"

	"github.com/labstack/echo/v4"

	"github.com/askhook/askhook/openapi"
	"github.com/askhook/askhook/openapi/catalog"
)

// questionEvents are the event types that ask or settle a question. The pages follow them on the stream.
func questionEvents() []string {
	return []string{openapi.TypeClarify, openapi.TypeClarifyResolved, openapi.TypeApproval, openapi.TypeApprovalResolved}
}

// commonEvents are the event types that the endpoint editor offers with one click.
func commonEvents() []string {
	return append(questionEvents(),
		openapi.TypeTurnEnd, openapi.TypePreVerify, openapi.TypePreCommand, openapi.TypeSessionStart, openapi.TypeSessionEnd)
}

// serveCatalog serves a JavaScript module with the names that the scripts share with the Go side.
func serveCatalog(c echo.Context) error {
	names := struct {
		AgentTitles    map[string]string `json:"agentTitles"`
		QuestionEvents []string          `json:"questionEvents"`
	}{map[string]string{}, questionEvents()}
	for _, agent := range catalog.Agents() {
		names.AgentTitles[agent.Name] = agent.Title
	}
	object, err := json.Marshal(names)
	if err != nil {
		return fmt.Errorf("encode the catalogue: %w", err)
	}
	return serveContent(c, "catalog.js", fmt.Appendf(nil, "export const { agentTitles, questionEvents } = %s;\n", object))
}
