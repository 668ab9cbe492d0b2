package companion_test

import (
	"context"
	"log"
	"os"
	"time"

	"github.com/askhook/askhook/companion"
	"github.com/askhook/askhook/openapi"
)

// This is the whole main function of a tray for a team's service.
func Example() {
	client, err := openapi.Connect("https://hooks.example.com", os.Getenv("ASKHOOK_TOKEN"))
	if err != nil {
		log.Fatal(err)
	}
	if err := companion.Run(context.Background(), companion.Config{Client: client, RemindAfter: 5 * time.Minute}); err != nil {
		log.Fatal(err)
	}
}
