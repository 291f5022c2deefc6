package transcript

import (
	"turnview/ptyhost/protocol"
	"turnview/session/changes"
	"turnview/session/internal/diff"
)

// Patch is [FilePatch] for a patch of package changes.
//
// Deprecated: package client has the patches that FilePatch takes.
func Patch(p changes.Patch) (heading, body protocol.Content) {
	entry := diff.Entry{Verb: diff.Verb(p.Verb), Path: p.Path, Added: p.Added, Removed: p.Removed, Remark: p.Remark}
	return FilePatch(diff.Patch{Entry: entry, Text: p.Text})
}
