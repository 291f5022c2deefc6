package chat

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"

	"turnview/session/client"
	"turnview/session/control"
	"turnview/session/transcript"
	"turnview/ui/internal/shell"
	"turnview/ui/internal/widgets"
	"turnview/ui/internal/words"
)

// comparePeriod is how often the tries are read again while they are compared.
const comparePeriod = time.Second

// A comparison is the dialog that shows the tries side by side.
type comparison struct {
	pane    *Pane
	contest string
	dialog  *shell.Dialog
	columns []*tryColumn
	closed  bool
}

func (p *Pane) compareTries() { (&comparison{pane: p, contest: p.state().Contest}).read(0) }

func (c *comparison) read(after time.Duration) {
	s := c.pane.services
	s.Tasks.Go(func(ctx context.Context, cl *client.Client) func() {
		select {
		case <-time.After(after):
		case <-ctx.Done():
			return nil
		}
		tries, err := cl.Tries(c.contest)
		return func() {
			switch {
			case c.closed || c.dialog == nil && s.Dialogs.IsOpen():
			case err != nil:
				s.Dialogs.Complain("The tries cannot be shown", err)
			default:
				c.show(tries)
				c.read(comparePeriod)
			}
		}
	})
}

func (c *comparison) show(tries []client.Try) {
	if c.dialog == nil {
		c.open(len(tries))
	}
	for i, try := range tries[:min(len(tries), len(c.columns))] {
		c.columns[i].set(try)
	}
}

func (c *comparison) open(count int) {
	p, dialogs := c.pane, c.pane.services.Dialogs
	grid := container.NewGridWithColumns(max(count, 1))
	for range count {
		column := c.newColumn()
		c.columns = append(c.columns, column)
		grid.Add(column.Container)
	}
	hint := widgets.NewCaption()
	hint.Set(shell.Ctrl(fyne.Key1).String()+" opens the first, and so on.", widgets.ColorQuietText)
	c.dialog = dialogs.Fill(dialogs.Show("The tries", "Close", container.NewBorder(nil, hint, nil, nil, widgets.Padded(grid, 2, 7))), count)
	c.dialog.SetOnClosed(func() { c.closed = true })
	c.dialog.OnKey = func(key shell.Key) {
		for i, column := range c.columns {
			if key == shell.Ctrl(shell.Digits[i]) {
				c.dialog.Hide()
				p.links.GoTo(column.try.Conversation)
			}
		}
	}
}

// A tryColumn shows one try.
type tryColumn struct {
	*fyne.Container
	try                          client.Try
	name, outcome, cost, changes *widgets.Line
	details                      *widgets.Caption
	titleOf                      func(agent string) string
}

func (c *comparison) newColumn() *tryColumn {
	p := c.pane
	line := func() *widgets.Line { return widgets.NewLine(theme.SizeNameText) }
	t := &tryColumn{name: line(), outcome: line(), cost: line(), changes: line(), details: widgets.NewCaption().Wrapped(), titleOf: p.agents.titleOf}
	open := widgets.NewButton("Open", nil, func() {
		c.dialog.Hide()
		p.links.GoTo(t.try.Conversation)
	})
	keep := widgets.NewButton("Keep…", nil, func() { p.askToKeep(t.try.ID, t.try.Name) })
	top := widgets.Padded(widgets.SpacedColumn(4, t.name, t.outcome, t.cost, t.changes), 8, 7)
	buttons := widgets.Padded(widgets.SpacedRow(6, layout.NewSpacer(), open, keep), 7, 7)
	t.Container = widgets.Card(theme.ColorNameSeparator, container.NewBorder(top, buttons, nil, nil, container.NewVScroll(t.details)))
	return t
}

func (t *tryColumn) set(try client.Try) {
	const maxFiles, maxAnswer = 8, 1200
	t.try = try
	t.name.Set(widgets.Bold(t.titleOf(try.Agent)), widgets.Quiet("  "+cmp.Or(try.Model, try.LastModel)))
	t.outcome.Set(outcomeOf(try), widgets.Quiet(" · "+words.Duration(try.Took)))
	usage := control.Usage{Tokens: try.Usage.Tokens, Cost: try.Usage.Cost}
	t.cost.Set(widgets.Quiet(cmp.Or(strings.Join(usageParts(usage), " · "), "No cost reported")))
	t.changes.Set(widgets.Plain(try.Changes.Totals()))
	var lines []string
	for _, e := range try.Changes.Entries[:min(len(try.Changes.Entries), maxFiles)] {
		lines = append(lines, fmt.Sprintf("%s  +%d −%d", e.Path, e.Added, e.Removed))
	}
	lines = append(lines, "", transcript.Clip(client.Labelled(try.Answer), maxAnswer))
	t.details.Set(strings.TrimSpace(strings.Join(lines, "\n")), theme.ColorNameForeground)
}

func outcomeOf(try client.Try) widgets.Run {
	switch {
	case try.Waiting != "":
		return widgets.Run{Text: "Waiting for you", Color: widgets.ColorWaiting}
	case try.Outcome == "":
		return widgets.Plain("Not started")
	case try.Outcome == client.Running:
		return widgets.Run{Text: "Working", Color: theme.ColorNamePrimary}
	case try.Outcome == client.Failed || try.Outcome == client.Interrupted:
		return widgets.Run{Text: words.Sentence(string(try.Outcome)), Color: theme.ColorNameError}
	default:
		return widgets.Plain(words.Sentence(string(try.Outcome)))
	}
}
