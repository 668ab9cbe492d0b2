package display_test

import (
	"fmt"
	"unicode/utf8"

	"github.com/askhook/askhook/openapi/display"
)

func ExampleOneLine() {
	fmt.Println(display.OneLine("rm -rf\n\t\u202Edliub"))
	// Output: rm -rf \u202Edliub
}

func ExampleCut() {
	fmt.Println(display.Cut("déjà vu", 7, display.Characters, "…"))
	fmt.Println(display.Cut("déjà vu", 5, display.Characters, "…"))
	fmt.Println(display.Cut("déjà vu", 8, utf8.RuneLen, "…"))
	// Output:
	// déjà vu
	// déjà…
	// déj…
}
