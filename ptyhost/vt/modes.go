package vt

import (
	"time"

	"turnview/ptyhost/history"
)

// Modes that are more than a switch.
const (
	originMode                               = 6
	alternateScreen, clearedAlternateScreen  = 47, 1047
	savedCursor, alternateScreenWithCursor   = 1048, 1049
	mousePresses, mouseClicks                = 9, 1000
	mouseDrags, mouseMoves                   = 1002, 1003
	synchronizedOutput, graphemesAsOneSymbol = 2026, 2027
)

type modes struct {
	insert, newLine, autoWrap, cursorShown bool
	applicationKeys, bracketedPaste        bool
	focusReports, sgrMouse, wheelAsKeys    bool
	// mouse is the mode that says what to report, or 0. otherKeys is xterm's modifyOtherKeys.
	mouse, otherKeys int
	cursorShape      history.CursorShape
	// kitty has the normal screen's flags, and the alternate one's.
	kitty [2]keyFlags
	// savedModes has the private ones that XTSAVE has been given.
	savedModes map[int]bool
}

var defaultModes = modes{autoWrap: true, cursorShown: true, wheelAsKeys: true, cursorShape: history.BlockCursor}

func (m *modes) flag(private bool, mode int) *bool {
	if !private {
		mode = -mode
	}
	switch mode {
	case -4:
		return &m.insert
	case -20:
		return &m.newLine
	case 1:
		return &m.applicationKeys
	case 7:
		return &m.autoWrap
	case 25:
		return &m.cursorShown
	case 1004:
		return &m.focusReports
	case 1006:
		return &m.sgrMouse
	case 1007:
		return &m.wheelAsKeys
	case 2004:
		return &m.bracketedPaste
	default:
		return nil
	}
}

func (t *Terminal) setMode(private bool, mode int, on bool) {
	if flag := t.flag(private, mode); flag != nil {
		*flag, t.changed = on, true
	}
	if !private {
		return
	}
	switch mode {
	case originMode:
		t.origin = on
		t.address(0, 0)
	case mousePresses, mouseClicks, mouseDrags, mouseMoves:
		if t.mouse = 0; on {
			t.mouse = mode
		}
	case alternateScreen, clearedAlternateScreen, savedCursor, alternateScreenWithCursor:
		t.switchScreen(mode, on)
	case synchronizedOutput:
		t.synchronize(on)
	}
}

func (t *Terminal) saveMode(mode int) {
	if t.savedModes == nil {
		t.savedModes = map[int]bool{}
	}
	if state := t.modeState(true, mode); state != modeUnknown {
		t.savedModes[mode] = state != modeReset
	}
}

// restoreMode leaves one alone that has not changed, since setting it may clear the screen or move the cursor.
func (t *Terminal) restoreMode(mode int) {
	if on, isSaved := t.savedModes[mode]; isSaved && on != (t.modeState(true, mode) != modeReset) {
		t.setMode(true, mode, on)
	}
}

func (t *Terminal) switchScreen(mode int, on bool) {
	withCursor := mode == savedCursor || mode == alternateScreenWithCursor
	if on && withCursor {
		t.saved = t.cursor
	} else if !on && mode == clearedAlternateScreen && t.grid == &t.alternate {
		t.eraseRows(0, t.rows-1)
	}
	if mode != savedCursor {
		t.useAlternate(on)
	}
	if on && mode == alternateScreenWithCursor && t.grid == &t.alternate {
		t.eraseRows(0, t.rows-1)
	} else if !on && withCursor {
		t.restoreCursor()
	}
}

// synchronize shows each frame as it ends, since a read may well end inside the next.
func (t *Terminal) synchronize(on bool) {
	if !on {
		t.syncStart = time.Time{}
		t.show()
	} else if t.syncStart.IsZero() {
		t.syncStart = time.Now()
	}
}

// The states of a mode, as DECRPM gives them.
const (
	modeUnknown = iota
	modeSet
	modeReset
	modeAlwaysSet
)

func (t *Terminal) modeState(private bool, mode int) int {
	var on bool
	switch flag := t.flag(private, mode); {
	case flag != nil:
		on = *flag
	case !private:
		return modeUnknown
	case mode == originMode:
		on = t.origin
	case mode == mousePresses, mode == mouseClicks, mode == mouseDrags, mode == mouseMoves:
		on = t.mouse == mode
	case mode == alternateScreen, mode == clearedAlternateScreen, mode == alternateScreenWithCursor:
		on = t.grid == &t.alternate
	case mode == synchronizedOutput:
		on = !t.syncStart.IsZero()
	case mode == graphemesAsOneSymbol:
		return modeAlwaysSet
	default:
		return modeUnknown
	}
	if on {
		return modeSet
	}
	return modeReset
}

func (t *Terminal) setCursorShape(code int) {
	if code <= 6 {
		t.cursorShape, t.changed = history.BlockCursor+history.CursorShape(max(code-1, 0)/2), true
	}
}

func (t *Terminal) softReset() {
	t.cursor = cursor{x: t.x, y: t.y, pendingWrap: t.pendingWrap}
	t.saved, t.top, t.bottom, t.changed = cursor{}, 0, t.rows-1, true
	t.insert, t.autoWrap, t.cursorShown, t.applicationKeys, t.otherKeys, t.cursorShape = false, true, true, false, 0, history.BlockCursor
}

func (t *Terminal) fullReset() {
	t.useAlternate(false)
	t.softReset()
	t.eraseRows(0, t.rows-1)
	t.dropScrollback()
	t.moveTo(0, 0)
	t.modes, t.alternate, t.tabs, t.syncStart = defaultModes, grid{}, nil, time.Time{}
	t.resizeTabs()
}
