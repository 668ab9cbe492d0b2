package config

import (
	"errors"
	"fmt"
	"net"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/go-playground/validator/v10"
)

var settingsValidator = sync.OnceValue(func() *validator.Validate {
	v := validator.New(validator.WithRequiredStructEnabled())
	v.RegisterTagNameFunc(func(field reflect.StructField) string { return field.Tag.Get("yaml") })
	for tag, valid := range map[string]func(string) bool{
		"notblank": func(text string) bool { return strings.TrimSpace(text) != "" },
		"listen":   func(text string) bool { return CheckListen(text) == nil },
		"database": func(text string) bool { return CheckDatabase(text) == nil },
		"variable": isVariableName,
	} {
		if err := v.RegisterValidation(tag, func(field validator.FieldLevel) bool { return valid(field.Field().String()) }); err != nil {
			panic(err)
		}
	}
	return v
})

// CheckListen reports whether the service could listen on such an address.
func CheckListen(address string) error {
	_, port, err := net.SplitHostPort(address)
	if _, portErr := strconv.ParseUint(port, 10, 16); err != nil || portErr != nil {
		return fmt.Errorf("must be a host and a port, such as %s, not %q", Defaults().Listen, address)
	}
	return nil
}

// CheckDatabase reports whether the URL is PostgreSQL's. It never repeats it.
func CheckDatabase(url string) error {
	if !strings.HasPrefix(url, "postgres://") && !strings.HasPrefix(url, "postgresql://") {
		return errors.New("must be a URL such as postgres://user:password@host/askhook. SQLite needs no setting")
	}
	return nil
}

func isVariableName(name string) bool {
	return !strings.ContainsFunc(name, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// validate adds a fault for each rule of the struct tags that is broken, but
// not where the value could not be read in the first place.
func (d *decoder) validate() {
	broken, _ := errors.AsType[validator.ValidationErrors](settingsValidator().Struct(d.settings))
	unread := slices.Clone(d.errors)
	for _, rule := range broken {
		key := dotted(strings.TrimPrefix(rule.Namespace(), "Settings."))
		if !slices.ContainsFunc(unread, func(f fault) bool { return strings.HasPrefix(key+".", dotted(f.key)+".") }) {
			d.errors = append(d.errors, d.placeOf(key).saying("%s", advice(rule)))
		}
	}
	slices.SortStableFunc(d.errors, func(a, b fault) int { return a.line - b.line })
}

// placeOf returns where a key was set, or else the line of its section.
func (d *decoder) placeOf(key string) fault {
	if place, ok := d.places[key]; ok {
		return place
	}
	i := strings.LastIndex(key, ".")
	section := d.places[key[:max(i, 0)]]
	return section.child(key[i+1:], section.line)
}

// advice words a broken rule. It repeats no value that could hold a secret.
func advice(rule validator.FieldError) string {
	text := fmt.Sprint(rule.Value())
	switch rule.Tag() {
	case "listen":
		return CheckListen(text).Error()
	case "database":
		return CheckDatabase(text).Error()
	case "http_url":
		return "must be a URL that starts with http:// or https://"
	case "variable":
		return "must be the name of an environment variable, such as OPENAI_API_KEY, and not the key itself"
	case "oneof":
		return fmt.Sprintf("must be %s, not %q", strings.ReplaceAll(rule.Param(), " ", " or "), text)
	case "min":
		return fmt.Sprintf("must be %s or more, not %s", rule.Param(), text)
	case "gt":
		return "must be more than zero"
	case "required_with":
		return "is needed too, since " + strings.ToLower(rule.Param()) + " is set"
	case "required_without", "excluded_with":
		return "give exactly one of command and url"
	}
	return "must not be missing or blank"
}
