package ui

import (
	"slices"
	"strconv"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"turnview/session/settings"
	"turnview/ui/termview"
)

// loadSettings goes on with defaults for whatever is wrong, and says what that is.
func (w *window) loadSettings() {
	loaded, err := w.settingsFile.Load()
	w.useSettings(loaded)
	w.settingsProblem = err
}

func (w *window) useSettings(s settings.Settings) {
	w.settings = s
	w.app.Settings().SetTheme(windowTheme{theme.DefaultTheme(), s.Theme})
	w.view.SetFont(s.Font)
	w.view.SetTextSize(float32(s.FontSize))
	w.form.draft.explainKeys(s.Enter == settings.EnterSends)
}

// A dialogSelect leaves Enter and Escape to its dialog.
type dialogSelect struct {
	widget.Select
	window *window
}

func (s *dialogSelect) TypedKey(event *fyne.KeyEvent) {
	s.Select.TypedKey(event)
	s.window.pressed(key{name: event.Name})
}

// An option is a value of a setting, and what the dialog calls it.
type option[T comparable] struct {
	value T
	label string
}

// choice returns a Select for *target. A value from the file that is not among
// the options is offered too, so that saving does not lose it.
func choice[T comparable](w *window, target *T, name func(T) string, options ...option[T]) *dialogSelect {
	index := slices.IndexFunc(options, func(o option[T]) bool { return o.value == *target })
	if index < 0 {
		index, options = len(options), append(options, option[T]{*target, name(*target)})
	}
	s := &dialogSelect{window: w}
	s.ExtendBaseWidget(s)
	for _, o := range options {
		s.Options = append(s.Options, o.label)
	}
	s.SetSelectedIndex(index)
	s.OnChanged = func(string) { *target = options[s.SelectedIndex()].value }
	return s
}

func (w *window) settingsForm(chosen *settings.Settings) *widget.Form {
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
	editor := newKeyEntry(w, "Such as vim, or code --goto {file}:{line}", func(fyne.KeyName, bool) bool { return false })
	editor.Text, editor.OnChanged = chosen.Editor, func(line string) { chosen.Editor = line }
	return widget.NewForm(
		widget.NewFormItem("Theme", choice(w, &chosen.Theme, asIs,
			option[string]{settings.SystemTheme, "Follow the system"}, option[string]{settings.LightTheme, "Light"}, option[string]{settings.DarkTheme, "Dark"})),
		widget.NewFormItem("Font", choice(w, &chosen.Font, asIs, fonts...)),
		widget.NewFormItem("Text size", choice(w, &chosen.FontSize, points, sizes...)),
		widget.NewFormItem("Enter key", choice(w, &chosen.Enter, asIs,
			option[string]{settings.EnterSends, "Sends the prompt"}, option[string]{settings.EnterNewLine, "Starts a new line"})),
		widget.NewFormItem("Agents", choice(w, &chosen.Runtime, asIs,
			option[string]{settings.Resident, "Stay between turns, and answer sooner"}, option[string]{settings.PerTurn, "Start for each turn, and use less memory"})),
		widget.NewFormItem("Terminals", choice(w, &chosen.TerminalClipboard, asIs,
			option[string]{settings.Off, "Programs cannot set the clipboard"}, option[string]{settings.Write, "Programs may set the clipboard"})),
		widget.NewFormItem("Editor", editor),
	)
}

func (w *window) openSettings() {
	// The file may have been edited, or mended, since it was read.
	loaded, err := w.settingsFile.Load()
	if w.settingsProblem = err; err == nil && loaded != w.settings {
		w.useSettings(loaded)
	}
	chosen := w.settings
	where := newCaption()
	where.Wrapping = fyne.TextWrapBreak
	where.set("Saved in "+w.settingsFile.Path, colorQuietText)
	w.ask(dialog.NewCustomConfirm("Settings", "Save", "Cancel", tightColumn(w.settingsForm(&chosen), where), func(save bool) {
		if save {
			w.saveSettings(chosen)
		}
	}, w))
}

func (w *window) saveSettings(chosen settings.Settings) {
	if err := termview.CheckFont(chosen.Font); err != nil {
		w.tell("The settings were not changed", err.Error())
		return
	}
	if _, err := settings.Words(chosen.Editor); err != nil {
		w.tell("The settings were not changed", "The editor's command "+err.Error()+".")
		return
	}
	w.useSettings(chosen)
	err := w.settingsFile.Save(chosen)
	if w.settingsProblem = err; err != nil {
		w.tell("The settings were not saved", "They apply until Turnview is closed.\n\n"+err.Error())
	}
}
