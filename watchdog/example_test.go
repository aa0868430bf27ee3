package watchdog_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/ocp-watchdog/ocp-watchdog/stages"
	"github.com/ocp-watchdog/ocp-watchdog/watchdog"
)

// No cluster ever appears in this directory, so the run times out.
func ExampleRun() {
	dir, err := os.MkdirTemp("", "install-")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	options := watchdog.Options{Config: watchdog.DefaultConfig(), OnEvent: func(e watchdog.Event) {
		if e.Type == watchdog.EventStage {
			fmt.Println(e.Stage)
		}
	}}
	options.Dir, options.Until, options.Timeout = dir, stages.InstallComplete, 100*time.Millisecond
	result, err := watchdog.Run(context.Background(), options)
	fmt.Println(result.ExitCode == watchdog.ExitBootstrapTimeout, err)
	// Output:
	// waiting-for-api
	// true <nil>
}
