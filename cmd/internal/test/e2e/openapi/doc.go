// Package openapi tests the OpenAPI file with other people's tools: Redocly's lint and the Prism mock server.
package openapi
