package catalog_test

import (
	"fmt"

	"github.com/askhook/askhook/openapi/catalog"
)

func ExampleTitle() {
	fmt.Println(catalog.Title("claude"))
	fmt.Println(catalog.Title("my-bot"))
	// Output:
	// Claude Code
	// my-bot
}

func ExampleProject() {
	fmt.Println(catalog.Project("/home/me/shop/"))
	fmt.Println(catalog.Project(`C:\src\blog`))
	// Output:
	// shop
	// blog
}
