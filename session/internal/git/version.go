package git

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"

	"golang.org/x/mod/semver"
)

// oldest is the first version that can try a merge without a work tree.
const oldest = "2.38"

var versionNumber = regexp.MustCompile(`\d+\.\d+\.\d+`)

// CheckVersion says which git is needed, if that on PATH is too old or missing.
func CheckVersion(ctx context.Context) error {
	output, err := Quiet("").Run(ctx, "version")
	if errors.Is(err, exec.ErrNotFound) {
		return errors.New("this needs git " + oldest + " or newer, and there is none on PATH")
	}
	if err != nil {
		return err
	}
	if found := versionNumber.FindString(output); semver.Compare("v"+found, "v"+oldest) < 0 {
		return fmt.Errorf("this needs git %s or newer, and that on PATH is %s", oldest, found)
	}
	return nil
}
