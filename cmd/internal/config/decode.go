package config

import (
	"errors"
	"fmt"
	"net/netip"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"

	"github.com/askhook/askhook/agent/hooks"
)

// A decoder fills in Settings from the YAML library's syntax tree. The
// library's own decoder cannot: it reports only the first fault, turns the model
// name 3.10 into 3.1, and drops a whole section in which one key is a number.
type decoder struct {
	settings         Settings
	errors, warnings []fault
	places           map[string]fault // where each key was set, such as hooks.pre_verify[0].command
}

func decode(root ast.Node) *decoder {
	d := &decoder{settings: Defaults(), places: map[string]fault{}}
	d.decode(root, reflect.ValueOf(&d.settings).Elem(), fault{line: lineOf(root)})
	return d
}

// decode sets one value. A null leaves its default.
func (d *decoder) decode(node ast.Node, to reflect.Value, at fault) {
	d.places[at.key] = at
	if isNull(node) {
		return
	}
	var err, warning error
	switch target := to.Addr().Interface().(type) {
	case yaml.NodeUnmarshaler: // These types fall back to a safe value.
		warning = target.UnmarshalYAML(node)
	case *string:
		*target, err = readString(node)
	case *bool:
		*target, err = readBool(node)
	case *int:
		*target, err = readInt(node)
	case *netip.Prefix:
		*target, err = readNetwork(node)
	case *time.Duration:
		isHookTimeout := strings.HasSuffix(at.key, ".timeout")
		*target, err = readDuration(node, isHookTimeout)
		if isHookTimeout && *target > maxHookTimeout {
			*target, warning = maxHookTimeout, fmt.Errorf("a hook gets %.0f seconds at most", maxHookTimeout.Seconds())
		}
	default:
		err = d.decodeCollection(node, to, at)
	}
	if err != nil {
		d.errors = append(d.errors, at.saying(err.Error()))
	} else if warning != nil {
		d.warnings = append(d.warnings, at.saying(warning.Error()))
	}
}

func (d *decoder) decodeCollection(node ast.Node, to reflect.Value, at fault) error {
	switch {
	case to.Kind() == reflect.Slice && node.Type() != ast.SequenceType:
		return errors.New("must be a list. Put it in [brackets], or start each item with a dash")
	case to.Kind() == reflect.Slice:
		items := itemsOf(node)
		to.Set(reflect.MakeSlice(to.Type(), len(items), len(items)))
		for i, item := range items {
			d.decode(item, to.Index(i), fault{key: fmt.Sprintf("%s[%d]", at.key, i), line: lineOf(item)})
		}
	case node.Type() != ast.MappingType && to.Kind() == reflect.Struct:
		return fmt.Errorf("must hold `key: value` pairs, with a space after each colon. Its keys are %s", strings.Join(keysOf(to.Type()), ", "))
	case node.Type() != ast.MappingType:
		return errors.New("must hold `name: value` pairs, with a space after each colon")
	case to.Kind() == reflect.Map:
		to.Set(reflect.MakeMap(to.Type()))
	}
	for _, pair := range pairsOf(node) {
		d.decodePair(keyOf(pair), pair.Value, to, at.child(keyOf(pair), lineOf(pair.Key)))
	}
	return nil
}

// decodePair sets one field of a struct, or one entry of a map.
func (d *decoder) decodePair(key string, node ast.Node, to reflect.Value, at fault) {
	switch {
	case to.Kind() == reflect.Struct:
		keys := keysOf(to.Type())
		if i := slices.Index(keys, key); i >= 0 {
			d.decode(node, to.Field(i), at)
		} else {
			d.warnings = append(d.warnings, at.saying("unknown key, ignored. "+suggest(key, keys)))
		}
	case to.Type() == reflect.TypeFor[Hooks]() && !slices.Contains(hooks.Types(), key):
		d.warnings = append(d.warnings, at.saying("unknown event, ignored. "+suggest(key, hooks.Types())))
	default:
		value := reflect.New(to.Type().Elem()).Elem()
		d.decode(node, value, at)
		to.SetMapIndex(reflect.ValueOf(key), value)
	}
}

func keysOf(t reflect.Type) []string {
	var keys []string
	for field := range t.Fields() {
		keys = append(keys, field.Tag.Get("yaml"))
	}
	return keys
}
