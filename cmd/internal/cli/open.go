package cli

import (
	"context"
	"io"
	"os"
	"runtime"
	"strings"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"github.com/askhook/askhook/openapi"
)

func openCommand(e *env) *cobra.Command {
	cmd := &cobra.Command{
		Use:       "open [PAGE]",
		Short:     "Open the inbox in a browser, signed in",
		Long:      "Opens the inbox, or PAGE: history, endpoints, deliveries, tokens or docs. With no desktop it\nprints the link, which works once, within 15 minutes.",
		ValidArgs: []string{"inbox", "history", "endpoints", "deliveries", "tokens", "docs"},
		Args:      arguments("[PAGE]"),
	}
	printOnly := cmd.Flags().Bool("print", false, "print the link, and open nothing")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if cobra.OnlyValidArgs(cmd, args) != nil {
			return usageErrorf("there is no page %q. Use one of: %s", args[0], strings.Join(cmd.ValidArgs, ", "))
		}
		client, err := e.widestClient()
		if err != nil {
			return err
		}
		page := "/"
		if len(args) > 0 && args[0] != "inbox" {
			page += args[0]
		}
		link, err := signInLink(cmd.Context(), client, page)
		if err != nil {
			return err
		}
		if !*printOnly && hasDesktop() {
			browser.Stdout, browser.Stderr = io.Discard, io.Discard
			if err = browser.OpenURL(link); err == nil {
				return nil
			}
			e.say("No browser opened (%v). Use this link, which works once:", err)
		}
		return e.println(link)
	}
	return cmd
}

func signInLink(ctx context.Context, client *apiClient, page string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	reply, err := client.CreateSignInLinkWithResponse(ctx, openapi.NewSignInLink{Next: page})
	if err != nil {
		return "", err
	}
	return reply.JSON201.URL, nil
}

// hasDesktop reports whether this session can show a window.
func hasDesktop() bool {
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		return os.Getenv("SSH_CONNECTION") == ""
	}
	return os.Getenv("DISPLAY") != "" || os.Getenv("WAYLAND_DISPLAY") != ""
}
