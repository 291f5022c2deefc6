package atlas

import (
	"bytes"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"

	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/fontscan"
)

// homeFontFiles lists the fonts under $HOME that the index lacks. That takes "~" from the system's list of users, which may name another folder.
func homeFontFiles() (files []string) {
	home, err := os.UserHomeDir()
	if listed, unknown := user.Current(); err != nil || unknown == nil && listed.HomeDir == home {
		return nil
	}
	for _, folder := range []string{".fonts", ".local/share/fonts", "Library/Fonts"} {
		_ = fs.WalkDir(os.DirFS(home), folder, func(path string, entry fs.DirEntry, err error) error { // most people have none
			if err == nil && !entry.IsDir() {
				files = append(files, filepath.Join(home, path))
			}
			return nil
		})
	}
	return files
}

// addHomeFonts returns the families that it has added, as the index would spell them.
func addHomeFonts(to *fontscan.FontMap) map[string]bool {
	families := map[string]bool{}
	for _, path := range homeFontFiles() {
		name := familyName(fontscan.Location{File: path})
		if name == "" {
			continue
		}
		if data, err := os.ReadFile(path); err == nil && to.AddFont(bytes.NewReader(data), path, "") == nil {
			families[font.NormalizeFamily(name)] = true
		}
	}
	return families
}
