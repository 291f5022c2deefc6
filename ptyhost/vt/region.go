package vt

// A region is the state of region mode, in which a program keeps its own rows under its Blocks, and does not count theirs.
type region struct {
	hasRegion bool
	// cleared is set from a clearing of the screen until the Blocks are on it again.
	// They stay away until the program has shown where its rows begin, by moving the cursor from clearedAt or addressing a row.
	cleared, addressed bool
	clearedAt          [2]int
}

// SetRegionMode switches region mode on or off. In it all ordinary output from now on is the program's own rows. New Blocks go
// above those, and clearing the screen or the scrollback harms no Block.
func (t *Terminal) SetRegionMode(on bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.options.Guarded || t.ended {
		return
	}
	t.store()
	t.screen.SetRegionMode(on)
	t.region, t.stale = region{hasRegion: on}, true
}

func (t *Terminal) inRegion() bool { return t.hasRegion && t.grid == &t.normal }

// setBlocksAside scrolls all that is above the region off the screen, which is about to be cleared.
func (t *Terminal) setBlocksAside() {
	top, bottom := t.top, t.bottom
	t.top, t.bottom = 0, t.rows-1
	t.scrollUp(t.rows - t.parts[len(t.parts)-1].rows)
	t.top, t.bottom = top, bottom
	t.cleared, t.addressed, t.clearedAt = true, false, [2]int{t.x, t.y}
}

// bringBlocksBack waits for the end of a frame, whose rows the program may still address from the top.
func (t *Terminal) bringBlocksBack() {
	isPlaced := t.addressed || t.clearedAt != [2]int{t.x, t.y}
	if !t.cleared || !isPlaced || !t.inRegion() || !t.syncStart.IsZero() {
		return
	}
	t.store()
	t.screen.Pull(t.cols, t.rows)
	t.cleared, t.resized = false, true
	t.load()
}

// dropRegionsScrollback leaves the Blocks, and whatever came before them.
func (t *Terminal) dropRegionsScrollback() {
	if last := t.parts[len(t.parts)-1]; last == t.topPart() {
		last.text = text{}
		t.regionErased, t.changed = true, true
		t.cleared, t.addressed = true, t.addressed || !t.cleared // the Blocks may fit now
	}
}
