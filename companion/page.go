package companion

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/pkg/browser"

	"github.com/askhook/askhook/openapi"
)

// openPage opens a question's page, or with no id the inbox, already signed in.
func (d *desk) openPage(ctx context.Context, id string) {
	next := "/"
	if id != "" {
		next = "/questions/" + id
	}
	d.errand(ctx, func() func() {
		var link *openapi.CreateSignInLinkResponse
		err := persist(ctx, func(ctx context.Context) (err error) {
			link, err = d.Client.CreateSignInLinkWithResponse(ctx, openapi.NewSignInLink{Next: next})
			return err
		})
		if err == nil {
			err = browse(ctx, link.JSON201.URL)
		}
		if err == nil {
			return nil
		}
		return func() { d.fail("The page did not open", err) }
	})
}

// browse waits for the browser to fail, but not to end: one that was not
// running yet keeps its launcher waiting until it is closed.
func browse(ctx context.Context, url string) error {
	if !strings.HasPrefix(url, "http://") && !strings.HasPrefix(url, "https://") {
		return errors.New("the service's link is not a web address, so check its public_url")
	}
	launched := make(chan error, 1)
	go func() { launched <- browser.OpenURL(url) }()
	select {
	case err := <-launched:
		if err != nil {
			return fmt.Errorf("no browser started (%w). “askhook open” prints a link", err)
		}
	case <-time.After(patience):
	case <-ctx.Done():
	}
	return nil
}
