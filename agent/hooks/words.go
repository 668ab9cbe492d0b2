package hooks

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
)

// splitWords splits a command at spaces outside quotes, and turns a word's
// leading ~ into home. No other character is special, which rules out a shell's
// parser: $, | and * stay as they are. A backslash escapes, except on Windows,
// where it separates folders.
func splitWords(command, home, goos string) ([]string, error) {
	var (
		words  []string
		word   strings.Builder
		inWord bool
		quote  rune
	)
	runes := []rune(command + " ")
	for i := 0; i < len(runes); i++ {
		r, last := runes[i], i >= len(runes)-2
		switch {
		case r == '\\' && goos != "windows" && !last && escapes(quote, runes[i+1]):
			i++
			word.WriteRune(runes[i])
		case quote != 0 && r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			quote = r
		case quote == 0 && unicode.IsSpace(r):
			if inWord {
				words = append(words, word.String())
			}
			word.Reset()
			inWord = false
			continue
		case r == '~' && word.Len() == 0 && home != "" && strings.ContainsRune(`/\ `, runes[i+1]):
			word.WriteString(home)
		default:
			word.WriteRune(r)
		}
		inWord = true
	}
	if quote != 0 {
		return nil, fmt.Errorf("the command has no closing %c", quote)
	}
	if len(words) == 0 {
		return nil, errors.New("the command is empty")
	}
	return words, nil
}

// escapes reports whether a backslash inside quote takes next literally.
func escapes(quote, next rune) bool {
	return quote == 0 || (quote == '"' && (next == '"' || next == '\\'))
}
