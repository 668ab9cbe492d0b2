package cli

import (
	"errors"
	"io/fs"
	"os"
	"strconv"

	"github.com/goccy/go-yaml"
	"github.com/spf13/cobra"

	"github.com/askhook/askhook/agent/hooks"
	"github.com/askhook/askhook/cmd/internal/config"
	"github.com/askhook/askhook/cmd/internal/home"
	"github.com/askhook/askhook/server"
)

func configCommand(e *env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "config",
		Short: "Show and check the settings",
		Long:  "The settings are in config.yaml under ASKHOOK_HOME, which is ~/.askhook by default. The file is optional.",
	}
	cmd.AddCommand(configShow(e), configCheck(e))
	return cmd
}

func configShow(e *env) *cobra.Command {
	cmd := &cobra.Command{Use: "show", Short: "Print the settings in effect, with secrets hidden", Args: arguments()}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		_, settings, err := e.load()
		if err != nil {
			return err
		}
		if override := hooks.Env("VERIFY_ON_STOP"); override != "" {
			on, known := hooks.ParseBool(override)
			settings.Agent.VerifyOnStop = config.VerifyMode(strconv.FormatBool(on || !known))
		}
		text, err := settings.Show()
		if err == nil && *asJSON {
			text, err = yaml.YAMLToJSON(text)
		}
		if err == nil {
			_, err = e.Out.Write(text)
		}
		return err
	}
	return cmd
}

func configCheck(e *env) *cobra.Command {
	return &cobra.Command{
		Use:   "check",
		Short: "Report every fault in the settings; exit 1 for an error, 0 for warnings",
		Args:  arguments(),
		RunE: func(*cobra.Command, []string) error {
			dir, settings, err := e.load()
			if err != nil {
				return err
			}
			if err := checkForService(dir, settings); err != nil {
				return err
			}
			if _, err := os.Stat(dir.SettingsFile()); errors.Is(err, fs.ErrNotExist) {
				return e.Println("There is no " + dir.SettingsFile() + ", so the defaults hold.")
			}
			return e.Println(dir.SettingsFile() + " has no errors.")
		},
	}
}

// checkForService reports the values that only the service refuses. Loading
// accepts them, so that they do not stop a hook or any other command.
func checkForService(dir home.Dir, settings config.Settings) error {
	var errs []error
	check := func(key string, part server.Config) {
		if err := part.Check(); err != nil {
			errs = append(errs, config.Locate(dir, key, err))
		}
	}
	check("listen", server.Config{Listen: settings.Listen})
	check("public_url", server.Config{PublicURL: settings.PublicURL})
	check("database", server.Config{Database: settings.Database})
	check("tls", server.Config{TLSCert: settings.TLS.Cert, TLSKey: settings.TLS.Key})
	return errors.Join(append(errs, server.Config{AdminToken: home.Getenv("ADMIN_TOKEN")}.Check())...)
}
