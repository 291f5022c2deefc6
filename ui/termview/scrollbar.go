package termview

import (
	"image"
	"slices"
)

// Lengths in Fyne's units.
const (
	scrollbarWidth = 18
	thumbWidth     = 6
	minThumbHeight = 28
	tickHeight     = 2
)

func (p *painter) track() image.Rectangle {
	track := p.Image.Rect
	track.Min.X = track.Max.X - p.pixels(scrollbarWidth)
	return track
}

func (p *painter) tickCount() int { return p.track().Dy() / max(p.pixels(tickHeight), 1) }

func (p *painter) thumbFor(s scene) image.Rectangle {
	if s.Share >= 1 {
		return image.Rectangle{}
	}
	track, width := p.track(), p.pixels(thumbWidth)
	height := min(max(int(s.Share*float64(track.Dy())), p.pixels(minThumbHeight)), track.Dy())
	corner := image.Pt(track.Min.X+(track.Dx()-width)/2, int(s.Position*float64(track.Dy()-height)))
	return image.Rect(0, 0, width, height).Add(corner)
}

func (p *painter) showsScrollbar(s scene) bool {
	return p.thumb == p.thumbFor(s) && slices.Equal(p.ticks, s.ticks)
}

// paintScrollbar marks turns to the left of the thumb, and matches to its right.
func (p *painter) paintScrollbar(s scene) {
	track := p.track()
	p.Fill(track, p.palette.background)
	if p.thumb, p.ticks = p.thumbFor(s), s.ticks; p.thumb.Empty() {
		return
	}
	// Two overlapping bars leave the corners out.
	for _, corner := range []image.Point{{X: p.atlas.Stroke}, {Y: p.atlas.Stroke}} {
		p.Fill(image.Rectangle{p.thumb.Min.Add(corner), p.thumb.Max.Sub(corner)}, p.palette.thumb)
	}
	for i, tick := range p.ticks {
		top, bottom := i*track.Dy()/len(p.ticks), (i+1)*track.Dy()/len(p.ticks)
		if tick.Turn {
			p.Fill(image.Rect(track.Min.X+p.pixels(1), top, p.thumb.Min.X, bottom), p.palette.turnTick())
		}
		if tick.Match {
			p.Fill(image.Rect(p.thumb.Max.X-p.pixels(2), top, track.Max.X, bottom), p.palette.current)
		}
	}
}
