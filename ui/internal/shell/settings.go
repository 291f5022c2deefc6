package shell

import (
	"slices"
	"strconv"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"turnview/session/settings"
	"turnview/ui/internal/widgets"
	"turnview/ui/termview"
)

// A dialogSelect leaves Enter and Escape to its dialog.
type dialogSelect struct {
	widget.Select
	router widgets.Router
}

func (s *dialogSelect) TypedKey(event *fyne.KeyEvent) {
	s.Select.TypedKey(event)
	s.router.TypedKey(event.Name)
}

// An option is a value of a setting, and what the dialog calls it.
type option[T comparable] struct {
	value T
	label string
}

// choice returns a Select for *target. A value from the file that is not among
// the options is offered too, so that saving does not lose it.
func choice[T comparable](router widgets.Router, target *T, name func(T) string, options ...option[T]) *dialogSelect {
	index := slices.IndexFunc(options, func(o option[T]) bool { return o.value == *target })
	if index < 0 {
		index, options = len(options), append(options, option[T]{*target, name(*target)})
	}
	s := &dialogSelect{router: router}
	s.ExtendBaseWidget(s)
	for _, o := range options {
		s.Options = append(s.Options, o.label)
	}
	s.SetSelectedIndex(index)
	s.OnChanged = func(string) { *target = options[s.SelectedIndex()].value }
	return s
}

// Filter returns a Select for a dialog, whose first value is chosen. It calls changed with the index of another.
func (d *Dialogs) Filter(labels []string, changed func(index int)) fyne.CanvasObject {
	s := &dialogSelect{router: d.router}
	s.ExtendBaseWidget(s)
	s.Options = labels
	s.PlaceHolder = labels[0] + "    " // it sets the width
	s.SetSelectedIndex(0)
	s.OnChanged = func(string) { changed(s.SelectedIndex()) }
	return s
}

func settingsForm(router widgets.Router, chosen *settings.Settings) *widget.Form {
	asIs := func(text string) string { return text }
	points := func(size float64) string { return strconv.FormatFloat(size, 'f', -1, 64) }
	fonts := []option[string]{{"", "The system's monospace font"}}
	for _, family := range termview.Fonts() {
		fonts = append(fonts, option[string]{family, family})
	}
	var sizes []option[float64]
	for _, size := range []float64{10.5, 12, 13.5, 15, 16.5, 18, 21, 24} {
		sizes = append(sizes, option[float64]{size, points(size)})
	}
	editor := widgets.NewEntry(router, "Such as vim, or code --goto {file}:{line}")
	editor.Text = chosen.Editor
	editor.OnChanged = func(line string) { chosen.Editor = line }
	return widget.NewForm(
		widget.NewFormItem("Theme", choice(router, &chosen.Theme, asIs,
			option[string]{settings.SystemTheme, "Follow the system"}, option[string]{settings.LightTheme, "Light"}, option[string]{settings.DarkTheme, "Dark"})),
		widget.NewFormItem("Code font", choice(router, &chosen.Font, asIs, fonts...)),
		widget.NewFormItem("Prose", choice(router, &chosen.Monospace, strconv.FormatBool,
			option[bool]{false, "Proportional"}, option[bool]{true, "Monospace, like code"})),
		widget.NewFormItem("Text size", choice(router, &chosen.FontSize, points, sizes...)),
		widget.NewFormItem("Enter key", choice(router, &chosen.Enter, asIs,
			option[string]{settings.EnterSends, "Sends the prompt"}, option[string]{settings.EnterNewLine, "Starts a new line"})),
		widget.NewFormItem("Agents", choice(router, &chosen.Runtime, asIs,
			option[string]{settings.Resident, "Stay between turns, and answer sooner"}, option[string]{settings.PerTurn, "Start for each turn, and use less memory"})),
		widget.NewFormItem("Terminals", choice(router, &chosen.TerminalClipboard, asIs,
			option[string]{settings.Off, "Programs cannot set the clipboard"}, option[string]{settings.Write, "Programs may set the clipboard"})),
		widget.NewFormItem("Editor", editor),
	)
}

// Edit shows the dialog for the settings.
func (p *Preferences) Edit() {
	// The file may have been edited, or mended, since it was read.
	loaded, err := p.file.Load()
	p.Problem = err
	if err == nil && loaded != p.Settings {
		p.use(loaded)
	}
	chosen := p.Settings
	where := widgets.NewCaption()
	where.Wrapping = fyne.TextWrapBreak
	where.Set("Saved in "+p.file.Path, widgets.ColorQuietText)
	form := settingsForm(p.dialogs.router, &chosen)
	form.Append("Allowed commands", rulesRow(p.dialogs.tasks))
	form.Append("Space used", spaceRow(p.dialogs.tasks))
	content := widgets.TightColumn(form, where)
	p.dialogs.Confirm(Confirmation{Title: "Settings", Yes: "Save", Content: content, Then: func() { p.save(chosen) }})
}

func (p *Preferences) save(chosen settings.Settings) {
	if err := termview.CheckFont(chosen.Font); err != nil {
		p.dialogs.Tell("The settings were not changed", err.Error())
		return
	}
	if _, err := settings.Words(chosen.Editor); err != nil {
		p.dialogs.Tell("The settings were not changed", "The editor's command "+err.Error()+".")
		return
	}
	p.use(chosen)
	p.Problem = p.file.Save(chosen)
	if p.Problem != nil {
		p.dialogs.Tell("The settings were not saved", "They apply until Turnview is closed.\n\n"+p.Problem.Error())
	}
}
