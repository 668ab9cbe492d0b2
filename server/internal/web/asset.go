package web

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"embed"
	"fmt"
	"io"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/labstack/echo/v4"
)

//go:embed assets
var assets embed.FS

// serveAsset serves a file under assets/. A large one is stored as NAME.gz, and
// is unpacked only for a client that does not take gzip.
func serveAsset(c echo.Context) error {
	name, header := "assets/"+c.Param("*"), c.Response().Header()
	content, err := assets.ReadFile(name)
	if err != nil {
		if content, err = assets.ReadFile(name + ".gz"); err != nil {
			return echo.ErrNotFound
		}
		header.Add("Vary", "Accept-Encoding")
		if strings.Contains(c.Request().Header.Get("Accept-Encoding"), "gzip") {
			header.Set("Content-Encoding", "gzip")
		} else if content, err = gunzip(content); err != nil {
			return fmt.Errorf("unpack %s: %w", name, err)
		}
	}
	return serveContent(c, name, content)
}

func serveContent(c echo.Context, name string, content []byte) error {
	header := c.Response().Header()
	// A worker takes its policy from its own script's reply.
	protect(header, strictPolicy)
	header.Set("Content-Type", contentType(name))
	// Checked on every use, so that an upgrade never mixes old and new modules.
	header.Set("Cache-Control", "no-cache")
	header.Set("ETag", fmt.Sprintf(`"%.12x"`, sha256.Sum256(content)))
	http.ServeContent(c.Response(), c.Request(), "", time.Time{}, bytes.NewReader(content))
	return nil
}

func gunzip(packed []byte) ([]byte, error) {
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(reader)
}

// contentType does not ask the mime package, which reads the machine's own
// table. Some Windows machines call .js text/plain, and no module would load.
func contentType(name string) string {
	switch path.Ext(name) {
	case ".js":
		return "text/javascript; charset=utf-8"
	case ".css":
		return "text/css; charset=utf-8"
	case ".svg":
		return "image/svg+xml"
	case ".woff2":
		return "font/woff2"
	}
	return "text/plain; charset=utf-8"
}
