// Package turnview has the application's name, id and version, from FyneApp.toml.
package turnview

import (
	_ "embed"

	"github.com/BurntSushi/toml"
)

//go:embed FyneApp.toml
var manifest string

// Details say which application this is.
type Details struct{ Name, ID, Version string }

// App returns the Details.
func App() Details {
	var file struct{ Details Details }
	if _, err := toml.Decode(manifest, &file); err != nil {
		panic(err) // the file is a part of the program
	}
	return file.Details
}
