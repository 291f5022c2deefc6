//go:build !windows && !darwin

package notify

import (
	"html"
	"strings"
	"testing"
)

// FuzzMarkup wants a desktop that reads HTML to show a body as it was written.
func FuzzMarkup(f *testing.F) {
	f.Add(`<a href="x">&amp;</a> &lt &#60;`)
	f.Fuzz(func(t *testing.T, body string) {
		if sent := markup.Replace(body); strings.ContainsAny(sent, "<>") || html.UnescapeString(sent) != body {
			t.Errorf("it is sent as %q", sent)
		}
	})
}
