package undo

import "io/fs"

// hasOtherNames is false, since a FileInfo on Windows has no count of links.
func hasOtherNames(fs.FileInfo) bool { return false }
