package review

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"turnview/ptyhost/protocol"
	"turnview/session/client"
	"turnview/session/transcript"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/widgets"
	"turnview/ui/internal/words"
)

// maxQuotedOutput bounds what an agent is sent of a hook's output.
const maxQuotedOutput = 20_000

// A commitDialog asks for the files and the message of a commit, or of the one that comes before a merge.
type commitDialog struct {
	pane    *Pane
	subject Subject
	// branches has those to merge into, the chosen one first. It is nil for a plain commit.
	branches []string
	into     string
	files    []listedFile
	message  string
}

// OfferCommit offers to commit the conversation's files, and any others that the person ticks.
func (p *Pane) OfferCommit(subject Subject) { p.offer(subject, false) }

// OfferMerge offers to commit a worktree's work and merge it.
func (p *Pane) OfferMerge(subject Subject) { p.offer(subject, true) }

func (p *Pane) offer(subject Subject, merge bool) {
	id, state := subject.ID(), subject.State()
	project := subject.Setup().Options.Project
	p.services.Tasks.Go(func(ctx context.Context, c *client.Client) func() {
		d := &commitDialog{pane: p, subject: subject, message: state.Name}
		pending, err := c.Uncommitted(ctx, id)
		slices.SortStableFunc(pending, func(a, b client.Pending) int { return order(a) - order(b) })
		for _, file := range pending {
			text := []widgets.Run{widgets.Plain(endOf(file.Name))}
			if !file.Own {
				text = append(text, widgets.Quiet("  not changed by this conversation"))
			}
			d.files = append(d.files, listedFile{file.Path, text, file.Own || merge && file.Merged})
		}
		if merge {
			d.branches = targets(c.Branches(ctx, project, false), state.Worktree)
		}
		return func() {
			switch dialogs := p.services.Dialogs; {
			case !p.links.IsInFront(subject) || dialogs.IsOpen():
			case err != nil:
				dialogs.Tell("Nothing can be committed", words.Sentence(err.Error())+".")
			case merge && len(d.branches) == 0:
				dialogs.Tell("Nothing can be merged", "The project has no other branch.")
			case !merge && len(d.files) == 0:
				p.services.Remarks.Say("Everything is committed.")
			default:
				d.show("")
			}
		}
	})
}

func order(file client.Pending) int {
	if file.Own {
		return 0
	}
	return 1
}

// targets puts a worktree's base first, and leaves out its own branch.
func targets(branches []string, w client.Worktree) []string {
	hasBase := slices.Contains(branches, w.Base)
	branches = slices.DeleteFunc(branches, func(branch string) bool { return branch == w.Branch || branch == w.Base })
	if hasBase {
		return slices.Insert(branches, 0, w.Base)
	}
	return branches
}

// show is also for coming back to the dialog as it was, with what was wrong.
func (d *commitDialog) show(problem string) {
	s := d.pane.services
	message := widgets.NewEntry(s.Keys, "Message")
	message.MultiLine, message.Wrapping = true, fyne.TextWrapWord
	message.SetMinRowsVisible(3)
	message.SetText(d.message)
	message.OnChanged = func(text string) { d.message = text }
	message.OnKey = func(name fyne.KeyName, shifted bool) bool {
		if widgets.IsEnter(name) && shifted {
			message.Edit(name)
		}
		return widgets.IsEnter(name) && shifted
	}
	files := newFileList(s.Keys, d.files)
	content := widgets.TightColumn()
	title, verb, note := "Commit", "Commit", "This runs your own git, with your hooks and signing. Whatever else is staged stays so."
	if d.branches != nil {
		d.into = d.branches[0]
		title, verb = "Merge "+d.subject.State().Worktree.Branch, "Merge"
		note = "The merge is tried out first, and a conflict changes nothing. Your uncommitted work stays."
		into := s.Dialogs.Filter(d.branches, func(i int) { d.into = d.branches[i] })
		content.Add(widgets.Padded(container.NewBorder(nil, nil, widget.NewLabel("Into"), nil, into), 2, 7))
	}
	if len(d.files) > 0 {
		content.Add(files.Container)
		content.Add(widgets.Padded(message, 4, 7))
	}
	caption := widgets.NewCaption().Wrapped()
	caption.Set(note, widgets.ColorQuietText)
	if problem != "" {
		caption.Set(problem, theme.ColorNameError)
	}
	content.Add(caption)
	dialog := s.Dialogs.Widen(s.Dialogs.Confirm(shell.Confirmation{Title: title, Yes: verb, Content: content, Then: func() { d.apply(files.ticked()) }}))
	dialog.OnKey = func(key shell.Key) {
		if !s.Focus.Is(message) {
			files.takeKey(key)
		}
	}
	if len(d.files) > 0 {
		s.Focus.Set(message)
		message.SelectAll()
	}
}

func (d *commitDialog) apply(paths []string) {
	s, id := d.pane.services, d.subject.ID()
	request := client.MergeRequest{Into: d.into, Paths: paths, Message: d.message}
	if d.branches != nil {
		d.branches = targets(d.branches, client.Worktree{Base: d.into})
	} else if len(paths) == 0 {
		d.show("Tick the files to commit.")
		return
	}
	s.Remarks.SayFor("Git and your hooks are at work…", time.Hour)
	s.Tasks.InOrder(func(ctx context.Context, c *client.Client) func() {
		done, err := commitOrMerge(ctx, c, id, request)
		return func() {
			s.Remarks.Drop()
			d.pane.filesChanged()
			if err != nil {
				d.fail(err)
			} else {
				s.Remarks.Say(done)
			}
		}
	})
}

// commitOrMerge only commits if the request has no branch. It returns what to tell the person.
func commitOrMerge(ctx context.Context, c *client.Client, id string, request client.MergeRequest) (string, error) {
	if request.Into == "" {
		commits, err := c.Commit(ctx, id, request.Paths, request.Message)
		if err != nil {
			return "", err
		}
		return fmt.Sprintf("Committed %s as %.7s.", words.Plural(len(request.Paths), "file"), commits[0]), nil
	}
	merged, err := c.Merge(ctx, id, request)
	if !merged {
		return request.Into + " has all of it already.", err
	}
	return "Merged into " + request.Into + ".", err
}

func (d *commitDialog) fail(err error) {
	dialogs := d.pane.services.Dialogs
	ask := func(prompt string) func() { return func() { d.pane.links.AskAgent(d.subject, prompt) } }
	if conflict, ok := errors.AsType[client.Conflict](err); ok {
		text := "The merge into " + conflict.Into + " would conflict in " + client.Names(conflict.Files) + ". Nothing was changed."
		dialogs.Offer("These changes conflict", shell.ScrollingText(text),
			shell.Labelled{Label: "Close"}, shell.Labelled{Label: "Have the agent resolve it", Run: ask(conflict.Request())})
		return
	}
	rejection, rejected := errors.AsType[client.Rejection](err)
	if !rejected {
		d.show(sentenceOf(err))
		return
	}
	output := shell.NewTextBox(d.pane.services)
	output.Show(protocol.Plain(client.Labelled(rejection.Output)))
	prompt := "The commit was refused with this output. Fix what it is about, and leave the commit to me.\n\n" + transcript.Clip(rejection.Output, maxQuotedOutput)
	dialogs.Enlarge(dialogs.Offer("Git or a hook refused the commit", widgets.Padded(output.View, 2, 7),
		shell.Labelled{Label: "Close"}, shell.Labelled{Label: "Back", Run: func() { d.show("") }}, shell.Labelled{Label: "Send to the agent", Run: ask(prompt)},
	)).OnKey = func(key shell.Key) { output.Scroll(key.Name) }
	output.Draw()
}
