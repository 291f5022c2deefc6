package shell

import (
	"fyne.io/fyne/v2"

	"turnview/session/settings"
	"turnview/ui/internal/widgets"
	"turnview/ui/termview"
)

const textSizeStep = 1.5

// Preferences holds the person's settings, and the zoom. Panes read it as they draw.
type Preferences struct {
	settings.Settings
	// TextSize is FontSize with the zoom.
	TextSize float32
	// Problem is what is wrong with the settings file.
	Problem error

	file    settings.File
	dialogs *Dialogs
}

// newPreferences goes on with defaults for whatever is wrong.
func newPreferences(file settings.File, dialogs *Dialogs) *Preferences {
	file.CheckFont = termview.CheckFont
	p := &Preferences{file: file, dialogs: dialogs}
	loaded, err := file.Load()
	p.use(loaded)
	p.Problem = err
	return p
}

func (p *Preferences) use(s settings.Settings) {
	p.Settings = s
	p.TextSize = float32(s.FontSize)
	fyne.CurrentApp().Settings().SetTheme(widgets.NewTheme(s.Theme))
}

// Zoom makes the text a step larger or smaller. Direction 0 goes back to the settings' size.
func (p *Preferences) Zoom(direction int) {
	if direction == 0 {
		p.TextSize = float32(p.FontSize)
		return
	}
	p.TextSize = min(max(p.TextSize+float32(direction)*textSizeStep, settings.MinFontSize), settings.MaxFontSize)
}

// EditorCommand reads the file again, since it may have been edited.
func (p *Preferences) EditorCommand() string {
	if loaded, err := p.file.Load(); err == nil && loaded.Editor != "" {
		return loaded.Editor
	}
	return p.Editor
}

// PageScale is how much larger than usual the history's page is.
func (p *Preferences) PageScale() float32 { return p.TextSize / termview.DefaultTextSize }

// A Typeface remembers the font of one view, since setting that is costly.
type Typeface struct{ font string }

// Lettered is a view of text.
type Lettered interface {
	SetFont(family string)
	TextSize() float32
	SetTextSize(float32)
}

// Apply gives the view the person's font and text size, if it lacks them.
func (t *Typeface) Apply(p *Preferences, view Lettered) {
	if t.font != p.Font {
		t.font = p.Font
		view.SetFont(p.Font)
	}
	if view.TextSize() != p.TextSize {
		view.SetTextSize(p.TextSize)
	}
}
