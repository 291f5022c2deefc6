package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"turnview/session/agent"
)

const examineTime = 30 * time.Second

// Examine finds the agent, and has ask question it with an empty folder to work in.
func (p Package) Examine(ctx context.Context, named string, ask func(ctx context.Context, program Program, scratch string) (agent.Catalogue, error)) agent.Report {
	report := agent.Report{Tested: p.Tested}
	program, err := p.Find(named)
	var scratch string
	if report.Program = program.Path; err == nil {
		scratch, err = os.MkdirTemp("", "turnview-examine-")
	}
	if err != nil {
		report.Advice = err.Error()
		return report
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	ctx, cancel := context.WithTimeout(ctx, examineTime)
	defer cancel()
	version := make(chan string)
	go func() { version <- program.Version(ctx) }()
	report.Catalogue, err = ask(ctx, program, scratch)
	report.Version, report.Ready = <-version, err == nil
	report.SignedIn = report.Ready
	if _, report.SignedOut = errors.AsType[agent.SignedOut](err); errors.Is(err, agent.ErrCancelled) {
		report.Advice = fmt.Sprintf("%s gave no answer in %g s. Try “%s” in a terminal.", p.Title, examineTime.Seconds(), p.Command)
	} else if err != nil {
		report.Advice = err.Error()
	}
	if Older(report.Version, p.Tested[0]) {
		report.Advice = strings.TrimSpace(fmt.Sprintf("%s %s is older than any version that Turnview is tested with. Run “npm install -g %s”. %s", p.Title, report.Version, p.Name, report.Advice))
	}
	return report
}
