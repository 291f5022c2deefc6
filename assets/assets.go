// Package assets holds the files that are built into Turnview.
package assets

import _ "embed"

// Icon is the application's icon, a PNG drawn from icon.svg.
//
//go:embed icon.png
var Icon []byte

// PiExtension is the TypeScript source that gives Pi the sample tool.
//
//go:embed pi-extension.ts
var PiExtension []byte
