package logfile

import (
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"turnview/fixtures/testkit"
)

func TestTheLogIsPrivateBoundedAndAlwaysSomewhere(t *testing.T) {
	home := testkit.NewHome(t)
	home.Enter()
	defer log.SetOutput(os.Stderr)
	path := Start(home.Dir + "/data")
	for range 3 {
		log.Print(strings.Repeat("x", maxBytes/2))
	}
	if info, err := os.Stat(path); err != nil || info.Size() != maxBytes || info.Mode().Perm() != 0o600 {
		t.Errorf("%v, %v", info, err)
	}
	Start(home.Dir + "/data")
	if log.Print("next run"); !strings.HasSuffix(home.Read("data/"+name), " next run\n") || len(home.Read("data/"+name+".old")) != maxBytes {
		t.Error("the full log was not set aside")
	}
	if path := Start(home.Write("file", "") + "/data"); filepath.Dir(path) != home.Dir+"/tmp" {
		t.Errorf("with no folder, the log is %q", path)
	}
}
