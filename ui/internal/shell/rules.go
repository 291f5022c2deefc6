package shell

import (
	"context"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"turnview/session/client"
	"turnview/ui/internal/widgets"
	"turnview/ui/internal/words"
)

// rulesHeight shows two rules and a part of a third, which says that the list scrolls.
const rulesHeight = 84

// A ruleList shows the command rules, each with a button that withdraws it at once.
type ruleList struct {
	tasks *Tasks
	rows  *fyne.Container
}

func rulesRow(tasks *Tasks) fyne.CanvasObject {
	list := &ruleList{tasks: tasks, rows: widgets.SpacedColumn(2)}
	list.load(func(*client.Client) error { return nil })
	scroll := container.NewVScroll(list.rows)
	scroll.SetMinSize(fyne.NewSize(0, rulesHeight))
	return scroll
}

// load reads the rules after a change to them.
func (l *ruleList) load(change func(*client.Client) error) {
	l.tasks.Go(func(_ context.Context, c *client.Client) func() {
		problem := change(c)
		rules, err := c.Rules()
		if problem == nil {
			problem = err
		}
		return func() { l.show(rules, problem) }
	})
}

func (l *ruleList) show(rules []client.Rule, problem error) {
	l.rows.RemoveAll()
	note := widgets.NewCaption().Wrapped()
	switch {
	case problem != nil:
		note.Set(words.Sentence(problem.Error()), theme.ColorNameError)
		l.rows.Add(note)
	case len(rules) == 0:
		note.Set("None yet. The card of a command offers to allow it from now on.", widgets.ColorQuietText)
		l.rows.Add(note)
	}
	for _, rule := range rules {
		place := "in " + words.ShortPath(rule.Project)
		if rule.Project == "" {
			place = "in the conversation “" + rule.Name + "”"
		}
		line := widgets.NewLine(theme.SizeNameText)
		line.Set(widgets.Plain(client.Labelled(rule.Words)), widgets.Quiet("   "+client.Labelled(place)))
		withdraw := widgets.NewButton("Withdraw", nil, func() {
			l.load(func(c *client.Client) error { return c.WithdrawRule(rule) })
		})
		l.rows.Add(container.NewBorder(nil, nil, nil, withdraw, line))
	}
}
