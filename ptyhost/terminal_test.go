//go:build unix

package ptyhost

import (
	"fmt"
	"os"
	"os/signal"
	"strings"
	"testing"

	"turnview/fixtures/testkit"
	"turnview/ptyhost/protocol"
)

func TestAProgramIsAnsweredAndToldWhatItsTerminalIs(t *testing.T) {
	dir := t.TempDir()
	host, h := startShell(t, `stty raw -echo; printf 'ab\033[6n'; head -c 6 | tr '\033' E; echo " $TERM $TMUX$COLUMNS"; touch here`,
		Config{Dir: dir, Env: []string{"PATH=/usr/bin:/bin", "TMUX=outer", "COLUMNS=3"}})
	if host.Wait(); !strings.HasPrefix(h.Text(), "abE[1;3R xterm-256color \n") || !testkit.Exists(dir+"/here") {
		t.Errorf("text = %q, or it ran elsewhere", h.Text())
	}
}

func TestQueriesThatAreNeverReadStopNothing(t *testing.T) {
	host, h := startShell(t, `stty raw -echo; yes "$(printf '\033[c')" | tr -d '\n' | head -c 6000000; printf done`, Config{})
	if host.Wait(); h.Text() != "done" {
		t.Errorf("text = %.100q", h.Text())
	}
}

func TestAFrameThatNeverEndsIsShown(t *testing.T) {
	_, h := startShell(t, `printf '\033[?2026hhalf'; sleep 300`, Config{})
	awaitText(t, h, "half")
}

func TestProtocolProgramsRunFromAShellOneAfterTheOther(t *testing.T) {
	example := testkit.Build(t, "ptyhost/protocol/example")
	host, h := startShell(t, `exec bash --norc`, Config{Env: []string{"PATH=/usr/bin:/bin", "PS1=$ ", "HISTFILE=", "example=" + example}})
	const run = "$ $example\n3 of 3 done\nstep 1\nstep 2\nstep 3\n"
	testkit.Check(t, host.Send([]byte("PS1='$ '; clear\r")))
	for _, before := range []string{"", run} {
		testkit.Eventually(t, "the prompt", func() bool { return h.Text() == before+"$ " })
		testkit.Check(t, host.Send([]byte("$example\r")))
	}
	awaitText(t, h, run+run+"$ ")
	testkit.Check(t, host.Send([]byte("exit\r")))
	if exit := host.Wait(); exit.Code != 0 || len(exit.Contexts) != 2 || len(exit.Unclosed) != 0 {
		t.Errorf("exit = %+v", exit)
	}
}

func TestErasingABlockInvalidatesItsContextAndNoOther(t *testing.T) {
	var encoder protocol.Encoder
	var output []byte
	send := func(format string, values ...any) {
		frames, err := encoder.Encode(fmt.Appendf(nil, `{"version":1,`+format+`}`, values...))
		testkit.Check(t, err)
		output = append(output, frames...)
	}
	const content = `"content":{"type":"text/plain","data":%q}}`
	for i := 1; i <= 2; i++ {
		send(`"kind":"context.open","request_id":"%d","body":{}`, i)
		send(`"kind":"block.append","operation_id":"1","context_id":"context-%d","body":{"block_id":"b","lifecycle":"mutable",`+content, i, "first")
	}
	output = append(output, "\x1b[2A\x1b[2Kerased\x1b[2B\r"...)
	for i := 1; i <= 2; i++ {
		send(`"kind":"block.update","operation_id":"2","context_id":"context-%d","body":{"block_id":"b",`+content, i, "updated")
	}
	host, h := startShell(t, "stty raw -echo; cat "+testkit.NewHome(t).Write("output", string(output)), Config{})
	if exit := host.Wait(); h.Text() != "erased\nupdated" || fmt.Sprint(exit.Unclosed) != "[context-2]" {
		t.Errorf("text = %q, exit = %+v", h.Text(), exit)
	}
}

func TestResetModesEndsAFrameThatWasCutOff(t *testing.T) {
	host, h := startShell(t, `stty -echo; printf 'cut\033]9002;1;1;0;0;eyJ2'; read x; echo shown`, Config{})
	awaitText(t, h, "cut")
	host.ResetModes()
	testkit.Check(t, host.Send([]byte("\r")))
	awaitText(t, h, "cutshown")
}

func TestCtrlCWorksThoughWeIgnoreIt(t *testing.T) {
	signal.Ignore(os.Interrupt)
	defer signal.Reset(os.Interrupt)
	host, h := startShell(t, `echo ready; exec sleep 40`, Config{})
	awaitText(t, h, "ready")
	if _ = host.Send([]byte("\x03")); host.Wait().Signal != "SIGINT" {
		t.Errorf("exit = %+v", host.Wait())
	}
}
