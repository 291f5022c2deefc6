package vt

import "turnview/ptyhost/protocol"

// switches gives the looks that each SGR code sets, or from 21 on, clears.
var switches = [30]looks{
	1: bold, 2: faint, 3: italic, 4: underline, 7: inverse, 8: concealed, 9: strikethrough,
	22: bold | faint, 23: italic, 24: underline, 27: inverse, 28: concealed, 29: strikethrough,
}

func (t *Terminal) setStyle() {
	codes, pen := t.all(), &t.pen
	if len(codes) == 0 {
		codes = []int{0}
	}
	for i := 0; i < len(codes); {
		end := i + 1
		for end < len(codes) && t.joined&(1<<end) != 0 {
			end++
		}
		switch code, details := codes[i], codes[i+1:end]; {
		case code == 38 || code == 48 || code == 58:
			end = pen.setColor(code, details, codes[end:]) + end
		case code == 0:
			*pen = cell{extra: pen.extra, looks: pen.looks & protected}
		case code == 4 && len(details) > 0 && details[0] == 0:
			pen.looks &^= underline
		case code == 21:
			pen.looks |= underline
		case code < 21:
			pen.looks |= switches[code]
		case code < len(switches):
			pen.looks &^= switches[code]
		case code < 50 || code >= 90 && code < 108:
			pen.setBasicColor(code)
		}
		i = end
	}
}

func (c *cell) setBasicColor(code int) {
	target, index := &c.fg, uint8(code%10)
	if code/10%2 == 0 {
		target = &c.bg
	}
	switch {
	case code >= 90 && index < 8:
		*target = protocol.Palette(index + 8)
	case index < 8:
		*target = protocol.Palette(index)
	case code < 90:
		*target = 0
	}
}

// setColor takes its values from the details after colons, or else from the following codes, of which it returns how many.
func (c *cell) setColor(code int, details, following []int) (used int) {
	values := details
	if len(details) == 0 && len(following) > 0 {
		switch used = 1; following[0] {
		case 5:
			used = 2
		case 2:
			used = 4
		}
		used = min(used, len(following))
		values = following[:used]
	}
	var color protocol.Color
	switch {
	case len(values) >= 2 && values[0] == 5 && values[1] < 256:
		color = protocol.Palette(uint8(values[1]))
	case len(values) >= 4 && values[0] == 2:
		rgb := values[min(len(values), 5)-3:] // a colour space may come first
		if max(rgb[0], rgb[1], rgb[2]) > 255 {
			return used
		}
		color = protocol.RGB(uint8(rgb[0]), uint8(rgb[1]), uint8(rgb[2]))
	default:
		return used
	}
	switch code {
	case 38:
		c.fg = color
	case 48:
		c.bg = color
	}
	return used
}
