package shell

import (
	"context"
	"fmt"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"turnview/session/client"
	"turnview/ui/internal/widgets"
	"turnview/ui/internal/words"
)

// spaceRow says how much is kept of projects' files, and offers to free what no undo needs.
func spaceRow(tasks *Tasks) fyne.CanvasObject {
	text := widgets.NewCaption().Wrapped()
	text.Set("Measuring…\n", widgets.ColorQuietText)
	measure := func(first func(*client.Client)) {
		tasks.Go(func(ctx context.Context, c *client.Client) func() {
			first(c)
			space := c.Space(ctx)
			size := func(bytes int64) string { return words.Bytes(int(bytes)) }
			return func() {
				text.Set(fmt.Sprintf("Snapshots %s\nUndo %s · Worktrees %s", size(space.Snapshots), size(space.Changes), size(space.Worktrees)), theme.ColorNameForeground)
			}
		})
	}
	measure(func(*client.Client) {})
	free := widgets.NewButton("Free snapshots", nil, func() { measure((*client.Client).FreeSnapshots) })
	return container.NewBorder(nil, nil, nil, container.NewCenter(free), text)
}
