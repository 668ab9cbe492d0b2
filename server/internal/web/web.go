// Package web serves the pages that people use: the app, the page behind an
// answer link, and the API reference.
package web

import (
	"context"

	"github.com/labstack/echo/v4"

	"github.com/askhook/askhook/openapi"
)

// A Site is what the pages need from the service.
type Site struct {
	// Linked returns the question of an answer link and the others of its
	// group, oldest first. For a dead link the error is an *openapi.Problem
	// with status 404.
	Linked func(ctx context.Context, link string) ([]openapi.Question, error)
}

// Register adds the pages and their assets to e. None of them needs a token.
func Register(e *echo.Echo, site Site) {}
