package pi

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

// advice is an error that is meant for people as it stands, in whole sentences.
type advice string

func (a advice) Error() string { return string(a) }

const (
	nodeMajor, nodeMinor = 22, 19

	getNode        = "Install Node.js 22.19 or newer from nodejs.org"
	missingPi      = advice("Pi is not installed: there is no “pi” on PATH. " + getNode + ", run “npm install -g @earendil-works/pi-coding-agent”, and try again.")
	missingNode    = advice("Pi needs Node.js, and there is no “node” on PATH. " + getNode + ", and try again.")
	signInSteps    = "Run “pi” in a terminal, type /login, and try again."
	missingSignIn  = advice("Pi is not signed in to any model. " + signInSteps)
	versionTimeout = 3 * time.Second
)

func findProgram() (string, error) {
	program, err := exec.LookPath("pi")
	if err != nil {
		return "", missingPi
	}
	if _, err := exec.LookPath("node"); err != nil && runsOnNode(program) {
		return "", missingNode
	}
	return program, nil
}

// runsOnNode tells npm's script from a Pi that was compiled into one file.
func runsOnNode(program string) bool {
	file, err := os.Open(program)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	first, _ := bufio.NewReader(file).ReadSlice('\n')
	return strings.HasPrefix(string(first), "#!/usr/bin/env ") && strings.Contains(string(first), " node")
}

// explainStop replaces the syntax error with which Pi stops on an old Node.
func explainStop(ctx context.Context, program string, stopped error) error {
	if !runsOnNode(program) {
		return stopped
	}
	ctx, cancel := context.WithTimeout(ctx, versionTimeout)
	defer cancel()
	version, _ := exec.CommandContext(ctx, "node", "--version").Output()
	var major, minor int
	if _, err := fmt.Sscanf(string(version), "v%d.%d", &major, &minor); err != nil || major > nodeMajor || major == nodeMajor && minor >= nodeMinor {
		return stopped
	}
	return advice(fmt.Sprintf("Pi cannot run on Node.js %d.%d. %s, and try again.", major, minor, getNode))
}
