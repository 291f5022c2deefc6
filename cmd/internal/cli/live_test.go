//go:build live && unix

package cli

import (
	"flag"
	"os"
	"testing"

	"turnview/fixtures/testkit"
)

var recordPath = flag.String("record", "live-check.md", "where to write the record")

// TestLive uses the person's own sign-in and allowance, with a store and a project of its own.
func TestLive(t *testing.T) {
	if os.Getenv("CI") != "" {
		t.Fatal("the live check spends a person's allowance, and is not for CI")
	}
	record, err := os.Create(*recordPath)
	testkit.Check(t, err)
	defer func() { testkit.Check(t, record.Close()) }()
	t.Log("the record is in", *recordPath)
	liveCheck(user{t, testkit.SignedInHome(t)}, record, flag.Args()...)
}
