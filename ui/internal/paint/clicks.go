package paint

import (
	"image"
	"time"
)

// MultiClickTime is how soon a click has to follow another to count with it.
const MultiClickTime = 400 * time.Millisecond

// Clicks counts those on a picture, since Fyne has no triple click and delays a single one.
type Clicks struct {
	count int
	time  time.Time
	at    image.Point
}

// Count takes a click, and returns how many there have been in a row within reach of each other.
func (c *Clicks) Count(at image.Point, reach int) int {
	if time.Since(c.time) > MultiClickTime || !at.Sub(c.at).In(image.Rect(-reach, -reach, reach+1, reach+1)) {
		c.count = 0
	}
	*c = Clicks{c.count + 1, time.Now(), at}
	return c.count
}
