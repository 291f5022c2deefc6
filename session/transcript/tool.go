package transcript

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"turnview/ptyhost/protocol"
	"turnview/session/agent"
	"turnview/session/control"
	"turnview/session/internal/item"
	"turnview/session/internal/rich"
)

const (
	// bodyLine is the first line under a call's heading.
	bodyLine = 2
	// previewLines is how much of its output a call shows while it runs, and when it has failed.
	previewLines = 4
	// noOutput is what some tools return in place of nothing.
	noOutput = "(no output)"
)

// A toolCall is the Block of a call that is running. Until there is output its heading is the Block's tail, so that its verb can change.
type toolCall struct {
	position int
	item     item.Item
	entry    *entry
	block    *liveBlock
	// asker is the name of the sub-agent that makes the call, if one does.
	asker string
	// heading is zero until the heading has settled.
	heading extent
	// output is all that has come, of which the first shown bytes are in the Block.
	output   []byte
	shown    int
	terminal terminalText
	// foldTo is where the fold was last said to end.
	foldTo int
}

func (t *Turn) startTool(it item.Item) error {
	it.Action = cmp.Or(it.Action, storedActions[it.Tool])
	it.Subject = strings.TrimSuffix(rich.WithLF(it.Subject), "\n")
	if it.Action == agent.Delegating {
		if t.subAgents == nil {
			t.subAgents = map[int]string{}
		}
		t.subAgents[t.items], _, _ = strings.Cut(it.Subject, "\n")
	}
	block, err := t.append(Tool, rich.Piece{})
	if err != nil {
		return err
	}
	call := &toolCall{position: t.items, item: it, entry: t.lastEntry(), block: block, asker: t.subAgents[it.Parent]}
	call.entry.deed = new(deedOf(it))
	t.tools = append(t.tools, call)
	// A run takes the call in before that has any text, which would show for a moment otherwise.
	if call.entry.deed.onlyLooks() && call.asker == "" {
		err = t.joinRun()
	}
	return cmp.Or(err, call.showHeading(verbsOf(it).running, rich.Quiet))
}

// headingWith returns the call's line in words, and any further lines of its command.
func (c *toolCall) headingWith(verb string, style protocol.Style) rich.Piece {
	if c.asker != "" {
		verb = "↳ " + c.asker + " · " + verb
	}
	heading := paragraph(verb, style)
	if c.item.Subject == "" {
		return heading
	}
	first, rest, hasMore := strings.Cut(c.item.Subject, "\n")
	heading.Write(" ", style)
	if c.item.Action == agent.Browsing || c.item.Action == agent.Delegating {
		heading.Write(first, style)
	} else {
		heading.WriteRegion(first, style, control.Region{Kind: control.CodeSpan})
	}
	for line := range strings.SplitSeq(rest, "\n") {
		if hasMore {
			heading.NewLine(protocol.Line{Wrap: protocol.WrapChar})
			heading.Write(line, protocol.Style{})
		}
	}
	return heading
}

func (c *toolCall) showHeading(verb string, style protocol.Style) error {
	heading := c.headingWith(verb, style)
	return cmp.Or(c.note(control.Notes{}, heading.Breaks()+1), c.block.set(rich.Piece{}, heading))
}

// note sends notes, with the fold if it is to end elsewhere. They go before the text, so that no line shows only to be folded.
func (c *toolCall) note(notes control.Notes, foldTo int) error {
	if foldTo != c.foldTo {
		c.foldTo = foldTo
		notes.Fold = &control.Fold{From: bodyLine, To: foldTo}
	}
	return c.block.Note(notes)
}

// SetWaiting marks the calls that have no output yet as held up by a question, or as running again.
func (t *Turn) SetWaiting(held bool) error {
	for _, call := range t.tools {
		if call.heading != (extent{}) {
			continue
		}
		verbs := verbsOf(call.item)
		verb, style := verbs.running, rich.Quiet
		if held {
			verb, style = "Waiting for you: "+strings.ToLower(verbs.wanted[:1])+verbs.wanted[1:], warningStyle
		}
		if err := call.showHeading(verb, style); err != nil {
			return err
		}
	}
	return nil
}

// Abandon says how to end the Block of a tool call whose connection has gone:
// how many scalars to drop from its end, and what to add.
func Abandon() (drop int, content protocol.Content) {
	return 0, protocol.Lines(paragraph(capitalise(fateWords[unfinished]), rich.Quiet).Lines...)
}

func (t *Turn) continueTool(change item.Change) error {
	i := slices.IndexFunc(t.tools, func(call *toolCall) bool { return call.position == change.Position })
	if i < 0 {
		return fmt.Errorf("output came for item %d, which is not a running tool call", change.Position)
	}
	call, it := t.tools[i], change.Item
	if it.Result == item.Done && it.Text == noOutput {
		it.Text = ""
	}
	more := it.Text
	if change.Replace || it.Result != "" {
		var continues bool
		more, continues = strings.CutPrefix(it.Text, string(call.output))
		if !continues || it.Result == item.Diff {
			call.clearOutput()
			more = it.Text
		}
	}
	if it.Result != item.Diff {
		call.output = append(call.output, more...)
	}
	if it.Result == "" {
		return nil
	}
	t.tools = slices.Delete(t.tools, i, i+1)
	return t.finishTool(call, it, fateOf(it))
}

func (c *toolCall) clearOutput() {
	if c.heading != (extent{}) {
		c.block.rewind(c.heading)
	}
	c.output = nil
	c.shown = 0
	c.terminal = terminalText{}
}

func (c *toolCall) render() rich.Piece {
	piece := c.terminal.write(string(c.output[c.shown:]))
	c.shown = len(c.output)
	return piece
}

// settleHeading returns the heading if the Block has yet to get it for good. A command that has output has been run, even while it goes on.
func (c *toolCall) settleHeading(verb string) rich.Piece {
	if c.heading != (extent{}) {
		return rich.Piece{}
	}
	heading := c.headingWith(verb, rich.Quiet)
	c.heading = extentOf(heading)
	return heading
}

// previewStart returns the first of the last lines of output, in a Block that is about to get more.
func (c *toolCall) previewStart(more rich.Piece) int {
	ending := c.output[len(bytes.TrimRight(c.output, " \r\n")):]
	blankLines := min(max(bytes.Count(ending, []byte("\n"))-1, 0), 2*previewLines)
	return max(c.block.settled.breaks+more.Breaks()+1-previewLines-blankLines, c.heading.breaks+1)
}

func (c *toolCall) flush() error {
	if c.shown == len(c.output) && c.block.stale == 0 {
		return nil
	}
	var notes control.Notes
	more := c.settleHeading(verbsOf(c.item).done)
	if more.Breaks() > 0 {
		notes.Label = &control.Phrase{{Text: " running…"}}
	}
	more.Append(c.render())
	return cmp.Or(c.note(notes, c.previewStart(more)), c.block.set(more, rich.Piece{}))
}

func (t *Turn) finishTool(c *toolCall, ended item.Item, f fate) error {
	verbs := verbsOf(c.item)
	verb := verbs.done
	hasRun := f == failed && (c.item.Action == agent.Commanding || ended.ExitStatus != 0) || f > denied && len(c.output) > 0
	if f != succeeded && !hasRun {
		verb = verbs.wanted
	}
	if ended.Result == item.Diff && createsFile(ended.Text) {
		verb = "Created"
	}
	if verb != verbs.done && c.heading != (extent{}) {
		c.block.rewind(extent{})
		c.heading, c.shown, c.terminal = extent{}, 0, terminalText{}
	}
	rest := c.settleHeading(verb)
	rest.Append(c.render())
	rest.Append(c.terminal.end())

	label := labelOf(ended, f)
	if ended.Result == item.Diff {
		diff, added, removed := renderDiff(withoutLoneName(ended.Text))
		rest.Append(diff)
		label = countsOf(added, removed)
	}
	foldTo := c.block.settled.breaks + rest.Breaks() + 1
	if f == failed {
		foldTo = c.previewStart(rest)
	}
	// The text says how the call ended too, unless its output and its label do.
	if f != succeeded && (t.start.SpellLinks || len(c.output) == 0 || f == unfinished) {
		rest.NewLine(protocol.Line{Wrap: protocol.WrapChar})
		rest.Write(capitalise(fateWords[f]), rich.Quiet)
		foldTo++
	}
	notes := control.Notes{Done: true, Label: &label, Role: string(f.role())}
	return cmp.Or(c.note(notes, foldTo), c.block.set(rest, rich.Piece{}), c.entry.setFate(f))
}

// role is the one that a call's Block takes, if any.
func (f fate) role() Role {
	switch f {
	case succeeded:
		return ""
	case failed:
		return Error
	default:
		return Cancelled
	}
}

func labelOf(ended item.Item, f fate) control.Phrase {
	switch {
	case f == succeeded:
		return control.Phrase{}
	case f == failed && ended.ExitStatus != 0:
		return control.Phrase{{Text: fmt.Sprint(" exit ", ended.ExitStatus), Tone: control.Bad}}
	default:
		return control.Phrase{{Text: " " + fateWords[f], Tone: f.tone()}}
	}
}

func countsOf(added, removed int) control.Phrase {
	counts := control.Phrase{}
	if added > 0 {
		counts = append(counts, control.Words{Text: fmt.Sprint(" +", added), Tone: control.Good})
	}
	if removed > 0 {
		counts = append(counts, control.Words{Text: fmt.Sprint(" −", removed), Tone: control.Bad})
	}
	return counts
}
