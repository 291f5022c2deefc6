// Command turnview-cli is Turnview's subcommands with no window and no cgo.
package main

import (
	"os"

	"turnview/cmd/internal/cli"
)

func main() {
	os.Exit(cli.Program{Name: "turnview-cli"}.Main(os.Args[1:]))
}
