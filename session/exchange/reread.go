package exchange

import (
	"context"
	"errors"
	"slices"

	"turnview/session"
	"turnview/session/store"
)

// reader numbers the way in which agents' sessions are read. It goes up when the same file would give other items.
const reader = 2

// Reread reads the sessions again that an earlier Turnview has imported, where their agents still have them.
func Reread(ctx context.Context, into *store.Store) error {
	outdated, err := into.Outdated(reader)
	if len(outdated) == 0 {
		return err
	}
	for name, importer := range session.Importers() {
		sessions, problem := importer.Sessions()
		err = errors.Join(err, problem)
		for _, found := range sessions {
			if !slices.Contains(outdated, origin(name, found.ID)) {
				continue
			}
			in, _, problem := read(ctx, into, found.Path, func(float64) {})
			if problem == nil {
				problem = into.Reread(ctx, in.Import)
				in.close()
			}
			err = errors.Join(err, problem)
		}
	}
	return err
}
