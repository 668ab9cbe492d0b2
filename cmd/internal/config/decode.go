package config

import (
	"errors"
	"fmt"
	"net/netip"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/askhook/askhook/agent/hooks"
)

// A decoder fills in Settings from a document. Unlike a YAML library's, it
// goes on past a fault, so that one run reports them all.
type decoder struct {
	settings         Settings
	errors, warnings []fault
	places           map[string]fault // where each key was set, by its dotted path
}

func decode(root node) *decoder {
	d := &decoder{settings: Defaults(), places: map[string]fault{}}
	d.decode(root, reflect.ValueOf(&d.settings).Elem(), fault{line: root.line})
	return d
}

func (f fault) child(key string, line int) fault {
	return fault{key: strings.TrimPrefix(f.key+"."+key, "."), line: line}
}

func (f fault) saying(format string, args ...any) fault {
	f.message = fmt.Sprintf(format, args...)
	return f
}

// decode sets one value. A null leaves its default.
func (d *decoder) decode(n node, to reflect.Value, at fault) {
	if at.key != "" {
		d.places[dotted(at.key)] = at
	}
	if n.kind == null {
		return
	}
	var err error
	switch target := to.Addr().Interface().(type) {
	case *VerifyMode:
		if *target, err = readVerifyMode(n); err != nil {
			d.warnings = append(d.warnings, at.saying("%v, so it is off. Write true, false or auto", err))
		}
		return
	case *allowlist:
		if *target, err = readAllowlist(n); err != nil {
			d.warnings = append(d.warnings, at.saying("%v", err))
		} else if len(*target) < len(n.items) {
			d.warnings = append(d.warnings, at.saying(`"*" allows nothing. List each server by its name`))
		}
		return
	case *Hook:
		d.decodeHook(n, target, at)
		return
	case *string:
		*target, err = readString(n)
	case *bool:
		*target, err = readBool(n)
	case *int:
		*target, err = readInt(n)
	case *time.Duration:
		*target, err = readDuration(n)
	case *netip.Prefix:
		*target, err = readNetwork(n)
	default:
		err = d.decodeCollection(n, to, at)
	}
	if err != nil {
		d.errors = append(d.errors, at.saying("%v", err))
	}
}

func (d *decoder) decodeCollection(n node, to reflect.Value, at fault) error {
	switch {
	case to.Kind() == reflect.Slice && n.kind != list:
		return errors.New("must be a list. Put it in [brackets], or start each item with a dash")
	case to.Kind() == reflect.Slice:
		to.Set(reflect.MakeSlice(to.Type(), len(n.items), len(n.items)))
		for i, item := range n.items {
			d.decode(item, to.Index(i), fault{key: fmt.Sprintf("%s[%d]", at.key, i), line: item.line})
		}
	case n.kind != mapping && to.Kind() == reflect.Struct:
		return fmt.Errorf("must hold `key: value` pairs, with a space after each colon. Its keys are %s", strings.Join(keysOf(to.Type()), ", "))
	case n.kind != mapping:
		return errors.New("must hold `name: value` pairs, with a space after each colon")
	case to.Kind() == reflect.Map:
		d.decodeMap(n, to, at)
	default:
		d.decodeStruct(n, to, at)
	}
	return nil
}

func (d *decoder) decodeStruct(n node, to reflect.Value, at fault) {
	for _, e := range n.entries {
		if field, ok := fieldByKey(to.Type(), e.key); ok {
			d.decode(e.value, to.FieldByIndex(field.Index), at.child(e.key, e.line))
		} else {
			d.warnings = append(d.warnings, at.child(e.key, e.line).saying("unknown key, ignored. %s", suggest(e.key, keysOf(to.Type()))))
		}
	}
}

func (d *decoder) decodeMap(n node, to reflect.Value, at fault) {
	to.Set(reflect.MakeMap(to.Type()))
	for _, e := range n.entries {
		if to.Type() == reflect.TypeFor[Hooks]() && !slices.Contains(hooks.Types(), e.key) {
			d.warnings = append(d.warnings, at.child(e.key, e.line).saying("unknown event, ignored. %s", suggest(e.key, hooks.Types())))
			continue
		}
		value := reflect.New(to.Type().Elem()).Elem()
		d.decode(e.value, value, at.child(e.key, e.line))
		to.SetMapIndex(reflect.ValueOf(e.key), value)
	}
}

// decodeHook reads a hook, whose timeout alone may be a bare number of seconds.
func (d *decoder) decodeHook(n node, hook *Hook, at fault) {
	n.entries = slices.Clone(n.entries)
	for i, e := range n.entries {
		if _, err := readNumber(e.value); e.key == "timeout" && err == nil {
			n.entries[i].value.text = strings.TrimSpace(e.value.text) + "s"
		}
	}
	if err := d.decodeCollection(n, reflect.ValueOf(hook).Elem(), at); err != nil {
		d.errors = append(d.errors, at.saying("%v", err))
	}
	if hook.Timeout > maxHookTimeout {
		hook.Timeout = maxHookTimeout
		d.warnings = append(d.warnings, at.child("timeout", n.find("timeout").line).saying("a hook gets %.0f seconds at most", maxHookTimeout.Seconds()))
	}
}

func fieldByKey(t reflect.Type, key string) (reflect.StructField, bool) {
	if i := slices.Index(keysOf(t), key); i >= 0 {
		return t.Field(i), true
	}
	return reflect.StructField{}, false
}

func keysOf(t reflect.Type) []string {
	var keys []string
	for field := range t.Fields() {
		keys = append(keys, field.Tag.Get("yaml"))
	}
	return keys
}

// dotted gives hooks.pre_verify[0] and the validator's hooks[pre_verify][0] one form.
func dotted(key string) string {
	return strings.ReplaceAll(strings.ReplaceAll(key, "[", "."), "]", "")
}
