package api

import (
	"cmp"
	"context"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/askhook/askhook/openapi"
	"github.com/askhook/askhook/server/internal/problem"
)

// A Gateway is the built-in agent behind HTTP.
type Gateway interface {
	Send(ctx context.Context, key string, message openapi.NewMessage) (openapi.MessageReceipt, error)
	Session(ctx context.Context, key string) (openapi.Session, error)
}

// SendMessage passes a message to the gateway.
func (a *API) SendMessage(ctx context.Context, r SendMessageRequestObject) (SendMessageResponseObject, error) {
	if a.Gateway == nil {
		return nil, gatewayOff()
	}
	receipt, err := a.Gateway.Send(ctx, r.Key, *r.Body)
	return SendMessage202JSONResponse(receipt), err
}

// GetSession returns a session of the gateway.
func (a *API) GetSession(ctx context.Context, r GetSessionRequestObject) (GetSessionResponseObject, error) {
	if a.Gateway == nil {
		return nil, gatewayOff()
	}
	session, err := a.Gateway.Session(ctx, r.Key)
	return GetSession200JSONResponse(session), err
}

func gatewayOff() error {
	return problem.New(http.StatusNotFound, "gateway_off", "The gateway is off on this node. Set gateway.workspace in config.yaml and restart it.")
}

// CallMCP calls a tool in a plugin's name.
func (a *API) CallMCP(ctx context.Context, r CallMCPRequestObject) (CallMCPResponseObject, error) {
	if c := callerOf(ctx); c.Role == plugin && c.Plugin != r.ID {
		return nil, problem.New(http.StatusForbidden, "forbidden", "This token is for the plugin %q. Use one that was made for %.80q.", c.Plugin, r.ID)
	}
	if a.Config.CallMCP == nil {
		return nil, problem.New(http.StatusNotFound, "mcp_off", "This service calls no MCP servers. Start it with `askhook serve`.")
	}
	result, err := a.Config.CallMCP(ctx, r.ID, r.ServerName, r.Tool, *cmp.Or(r.Body, &openapi.MCPCall{}))
	return CallMCP200JSONResponse(result), err
}

func (a *API) serveMCP(c echo.Context) error {
	ctx, stop := a.longRequestContext(c.Request().Context())
	defer stop()
	request := c.Request().WithContext(ctx)
	request.Body = http.MaxBytesReader(c.Response().Writer, request.Body, maxBodyBytes)
	a.MCP.ServeHTTP(c.Response(), request)
	return nil
}
