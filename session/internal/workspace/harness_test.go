//go:build unix

package workspace

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/aymanbagabas/go-udiff"
	"github.com/google/go-cmp/cmp"

	"turnview/fixtures/testkit"
	"turnview/session/agent"
	"turnview/session/internal/diff"
	"turnview/session/internal/keeper"
	"turnview/session/store"
)

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == keeper.Command {
		os.Exit(keeper.Main(os.Args[2:]))
	}
	os.Exit(testkit.Run(m))
}

// A desk is a project on real git, with a real store. The test plays the agent's part.
type desk struct {
	t       testing.TB
	home    *testkit.Home
	store   *store.Store
	project string
}

const committed = "git init -qb main; seq 20 >a; seq 30 60 >b; git add .; git commit -qm first; "

func newDesk(t testing.TB, script string) desk {
	testkit.Need(t, "git")
	home := testkit.NewHome(t)
	home.Enter()
	s, err := store.Open(home.Data())
	testkit.Check(t, err)
	t.Cleanup(func() { _ = s.Close() })
	d := desk{t, home, s, filepath.Join(home.Dir, "a project é")}
	testkit.Check(t, os.Mkdir(d.project, 0o700))
	home.Write(".gitconfig", "[user]\nname = T\nemail = t@localhost\n[gc]\nautoDetach = false\n")
	d.sh(script)
	return d
}

// pause keeps what comes next out of the same tick of the file system's clock.
func pause() { time.Sleep(2 * clockGrain) }

func (d desk) shIn(folder, script string) string {
	d.t.Helper()
	output, err := d.home.Command(folder, "sh", "-ec", script).CombinedOutput()
	if err != nil {
		d.t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

// sh is the person at work in the project.
func (d desk) sh(script string) string {
	d.t.Helper()
	pause()
	defer pause()
	return d.shIn(d.project, script)
}

type task struct {
	desk
	id string
}

func (d desk) newTask(name string) task {
	id, err := d.store.Create("", name, store.Choices{Agent: "demo", Project: d.project, Access: "full"})
	testkit.Check(d.t, err)
	return task{d, id}
}

func (d desk) inWorktree(name, base string) task {
	d.t.Helper()
	k := d.newTask(name)
	planned, err := PlanWorktree(d.t.Context(), d.store, d.project, base)
	testkit.Check(d.t, err)
	testkit.Check(d.t, d.store.ChooseWorktree(k.id, planned))
	return k
}

func (k task) get() store.Conversation {
	c, err := k.store.Get(k.id)
	testkit.Check(k.t, err)
	return c
}

// here is the person at work in the task's folder.
func (k task) here(script string) string {
	k.t.Helper()
	pause()
	defer pause()
	return k.shIn(k.get().Folder, script)
}

type runningTurn struct {
	task
	writer   *store.Writer
	recorder *store.Recorder
	tracker  *Tracker
	calls    int
}

func (k task) tryBegin() (*runningTurn, error) {
	writer, err := k.store.Hold(k.t.Context(), k.id, "a test")
	testkit.Check(k.t, err)
	testkit.Check(k.t, Recover(k.t.Context(), k.store, k.id, true))
	recorder, err := writer.Accept(store.Prompt{Text: "work"})
	testkit.Check(k.t, err)
	r := &runningTurn{task: k, writer: writer, recorder: recorder, tracker: NewTracker(k.store, k.get(), recorder.Number)}
	if err := PrepareWorktree(k.t.Context(), k.store, k.get(), agent.Turn{Emit: r.emit}); err != nil {
		r.finish(store.Failed)
		return nil, err
	}
	r.tracker.Begin(k.t.Context(), nil)
	r.tracker.stopLooking() // the test says when to look
	recorder.Add(agent.Event{Kind: agent.Sent})
	return r, nil
}

func (k task) begin() *runningTurn {
	k.t.Helper()
	r, err := k.tryBegin()
	testkit.Check(k.t, err)
	return r
}

// emit has an agent that reports at once.
func (r *runningTurn) emit(event agent.Event) {
	change, err := r.recorder.Record(event)
	testkit.Check(r.t, err)
	if change != nil {
		r.tracker.Time(r.recorder, event, change.Position, time.Now().Add(reportDelay-clockGrain))
	}
	testkit.Check(r.t, r.recorder.Save())
}

// start begins a command, and returns what ends it.
func (r *runningTurn) start(command string) (end func()) {
	r.calls++
	id := fmt.Sprint(r.calls)
	r.emit(agent.Event{Kind: agent.ToolStarted, Item: id, Tool: "bash", Action: agent.Commanding, Text: command})
	return func() { r.emit(agent.Event{Kind: agent.ToolEnded, Item: id}) }
}

func (r *runningTurn) run(command string) *runningTurn {
	r.t.Helper()
	defer r.start(command)()
	r.shIn(r.get().Folder, command)
	return r
}

// runUnnamed is run for a command that does not say which files it is about.
func (r *runningTurn) runUnnamed(script string) *runningTurn {
	r.t.Helper()
	defer r.start("make")()
	r.shIn(r.get().Folder, script)
	return r
}

func (r *runningTurn) edit(name, old, text string) *runningTurn {
	r.calls++
	id, path := fmt.Sprint(r.calls), filepath.Join(r.get().Folder, name)
	r.emit(agent.Event{Kind: agent.ToolStarted, Item: id, Tool: "edit", Action: agent.Editing, Text: name})
	before, _ := os.ReadFile(path)
	after := strings.Replace(string(before), old, text, 1)
	testkit.Check(r.t, os.WriteFile(path, []byte(after), 0o644))
	r.emit(agent.Event{Kind: agent.ToolEnded, Item: id, Diff: true, Text: udiff.Unified(name, name, string(before), after)})
	return r
}

// meanwhile is the person at work during the turn.
func (r *runningTurn) meanwhile(script string) *runningTurn {
	r.t.Helper()
	r.here(script)
	return r
}

func (r *runningTurn) look() *runningTurn {
	pause()
	testkit.Check(r.t, r.tracker.before.Look(r.t.Context()))
	pause()
	return r
}

func (r *runningTurn) finish(status store.Status) {
	testkit.Check(r.t, r.recorder.Finish(status, "", false))
	r.tracker.Close(status != store.Interrupted)
	testkit.Check(r.t, r.writer.Close())
}

// end returns the list of changes, with bars for tabs.
func (r *runningTurn) end() string {
	changed := r.tracker.End(r.t.Context(), false)
	if changed.Text != "" {
		r.recorder.Add(changed)
	}
	r.finish(store.Completed)
	return strings.ReplaceAll(changed.Text, "\t", "|")
}

func (k task) does(command string) string {
	k.t.Helper()
	return k.begin().run(command).end()
}

func (k task) tryUndo(request UndoRequest) (steps []string, err error) {
	k.t.Helper()
	u, err := FindUndo(k.t.Context(), k.store, k.id, request)
	if err != nil {
		return nil, err
	}
	before := k.state()
	previewed, err := u.Preview(k.t.Context())
	if err != nil {
		return nil, err
	}
	want(k.t, k.state(), before)
	done, err := u.Apply(k.t.Context())
	want(k.t, done, previewed)
	for _, step := range done {
		steps = append(steps, step.String())
	}
	return steps, err
}

func (k task) undo(request UndoRequest) string {
	k.t.Helper()
	steps, err := k.tryUndo(request)
	testkit.Check(k.t, err)
	return strings.Join(steps, "\n")
}

func (k task) undone() store.Extent {
	turn, err := k.store.Turn(k.id, 1)
	testkit.Check(k.t, err)
	return turn.Undone
}

// state has every file of the task's folder, but for git's own.
func (k task) state() map[string]string { return stateOf(k.t, k.get().Folder, false) }

func stateOf(t testing.TB, folder string, withGit bool) map[string]string {
	state := map[string]string{}
	testkit.Check(t, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && entry.Name() == ".git" && !withGit {
			return fs.SkipDir
		}
		if info, _ := entry.Info(); !entry.IsDir() {
			content, notLink := os.Readlink(path)
			if notLink != nil {
				data, _ := os.ReadFile(path)
				content = diff.Hash(data)[:12]
			}
			state[path[len(folder):]] = fmt.Sprint(info.Mode(), " ", content)
			if withGit {
				state[path[len(folder):]] += fmt.Sprint(info.ModTime())
			}
		}
		return nil
	}))
	return state
}

func want[T any](t testing.TB, got, wanted T) {
	t.Helper()
	if difference := cmp.Diff(wanted, got); difference != "" {
		t.Errorf("-want +got:\n%s", difference)
	}
}

// wantIn wants each piece in a text, or with a ! before it wants it not to be there.
func wantIn(t *testing.T, text string, pieces ...string) {
	t.Helper()
	for _, piece := range pieces {
		if unwanted, absent := strings.CutPrefix(piece, "!"); strings.Contains(text, unwanted) == absent {
			t.Errorf("want %q in %q", piece, text)
		}
	}
}

func wantError(t *testing.T, err error, pieces ...string) {
	t.Helper()
	wantIn(t, fmt.Sprint(err), pieces...)
}
