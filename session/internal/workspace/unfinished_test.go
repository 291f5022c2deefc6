//go:build unix

package workspace

import (
	"testing"
	"time"

	"turnview/session/agent"
)

func TestACallThatDidNothingIsNotGivenThePersonsFiles(t *testing.T) {
	const save = "echo mine >new"
	edit := agent.Event{Kind: agent.ToolStarted, Item: "edit", Tool: "edit", Action: agent.Editing, Text: "a"}
	for name, turn := range map[string]func(*runningTurn){
		"an edit that never ends": func(r *runningTurn) {
			r.emit(edit)
			r.meanwhile(save)
		},
		"an edit that fails": func(r *runningTurn) {
			r.emit(edit)
			r.meanwhile(save)
			r.emit(agent.Event{Kind: agent.ToolEnded, Item: edit.Item, Failed: true})
		},
		"a command that is never approved": func(r *runningTurn) {
			r.start("make")
			r.tracker.Asked(r.recorder, agent.Question{Form: agent.RunCommand, Detail: "make"})
			r.emit(agent.Event{Kind: agent.Notice, Text: "This saves the turn."})
			r.meanwhile(save)
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newDesk(t, committed).newTask("").begin()
			turn(r)
			wantIn(t, r.end(), "|meanwhile\n")
		})
	}
}

func TestACallThatIsApprovedWhileAnotherHasBegunKeepsItsFiles(t *testing.T) {
	r := newDesk(t, committed).newTask("").begin()
	q := agent.Question{Form: agent.RunCommand, Detail: "sh -c make"}
	r.start("make")
	r.tracker.Asked(r.recorder, q)
	r.emit(agent.Event{Kind: agent.ToolStarted, Item: "read", Tool: "read", Action: agent.Reading, Text: "a"})
	r.tracker.Approved(r.recorder, q)
	if began := r.tracker.running[0].began; time.Until(began) > time.Minute {
		t.Errorf("the call is still put off until %v", began)
	}
	r.end()
}

func TestAnEmptyGitFolderIsNoRepository(t *testing.T) {
	d := newDesk(t, committed)
	d.sh("mkdir -p inner/.git")
	if top := topAbove(d.project + "/inner/file"); top != d.project {
		t.Errorf("the top is %q", top)
	}
}

func TestACallThatEndsWhileSomethingElseIsAskedKeepsItsFiles(t *testing.T) {
	r := newDesk(t, committed).newTask("").begin()
	r.emit(agent.Event{Kind: agent.ToolStarted, Item: "make", Tool: "bash", Action: agent.Commanding, Text: "make new"})
	r.meanwhile("echo made >new")
	r.tracker.Asked(r.recorder, agent.Question{Form: agent.UseTool, Title: "network"})
	r.emit(agent.Event{Kind: agent.ToolEnded, Item: "make"})
	want(t, r.end(), "created|1|0|new|\n")
}

func TestACancelledCommandOwnsWhatItWritesAsItDies(t *testing.T) {
	stopped := agent.Event{Kind: agent.ToolEnded, Item: "1", Failed: true, Cause: agent.Cancelled}
	r := newDesk(t, committed).newTask("").begin()
	r.start("make")
	r.tracker.Cancelled()
	r.emit(stopped)
	pause()
	r.meanwhile("echo late >new")
	want(t, r.end(), "created|1|0|new|\n")

	// The turn goes on after the model has stopped a command by itself.
	r = newDesk(t, committed).newTask("").begin()
	r.start("make")
	r.emit(stopped)
	pause()
	r.meanwhile("echo mine >new")
	wantIn(t, r.end(), "|meanwhile\n")
}
