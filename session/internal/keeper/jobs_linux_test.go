package keeper

import (
	"os"
	"syscall"
	"testing"

	"turnview/fixtures/testkit"
)

func TestOnlyNewCommandsAreEndedAndTheyMayCleanUp(t *testing.T) {
	t.Run("the agent itself", func(t *testing.T) { endsOnlyNewCommands(t, "sh") })
	t.Run("behind a launcher", func(t *testing.T) { endsOnlyNewCommands(t, "sh", "-c", "sh; exit") })
}

func endsOnlyNewCommands(t *testing.T, agent ...string) {
	dir := t.TempDir()
	r, err := Start(Spec{Command: agent, Env: os.Environ()})
	testkit.Check(t, err)
	defer r.Kill()
	// hold has the agent start a process that keeps a lock for as long as it lives.
	hold := func(launcher, name string) {
		r.Send(t.Context(), []byte(launcher+" '"+os.Args[0]+"' job '"+dir+"/"+name+"' &"))
		testkit.AwaitLock(t, dir+"/"+name, true)
	}
	// This server starts a browser when it is told to.
	testkit.Check(t, syscall.Mkfifo(dir+"/orders", 0o600))
	r.Send(t.Context(), []byte("sh 0<>'"+dir+"/orders' & echo up"))
	<-r.Lines()
	r.Started()
	hold("setsid", "earlier")
	known := r.Processes()
	if hold("", "server"); r.HasNewShell(known) {
		t.Error("a server, or an earlier command, is taken for a new command")
	}
	if hold("setsid", "stubborn"); !r.HasNewShell(known) {
		t.Error("the command is not seen")
	}
	testkit.Check(t, os.WriteFile(dir+"/orders", []byte("setsid '"+os.Args[0]+"' job '"+dir+"/browser' &\n"), 0o600))
	testkit.AwaitLock(t, dir+"/browser", true)
	r.EndCommands(known)
	testkit.AwaitLock(t, dir+"/stubborn", false)
	testkit.AwaitLock(t, dir+"/browser", true)
	testkit.AwaitLock(t, dir+"/earlier", true)
	testkit.AwaitLock(t, dir+"/server", true)

	// The shell of this command has gone already.
	r.Send(t.Context(), []byte("( (sleep 0.05; : >'"+dir+"/tidied') & ); echo begun"))
	<-r.Lines()
	r.EndCommands(known)
	if _, err := os.Stat(dir + "/tidied"); err != nil {
		t.Errorf("the command could not clean up: %v", err)
	}
}
