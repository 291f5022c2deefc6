package settings

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

// Path returns where the file is kept: in TURNVIEW_HOME, else in the platform's folder for settings.
func Path() (string, error) {
	dir, err := folder("settings", os.UserConfigDir)
	return filepath.Join(dir, "settings.toml"), err
}

// DataDir returns the folder for conversations: TURNVIEW_HOME, else one in the platform's folder for data.
func DataDir() (string, error) { return folder("conversations", userDataDir) }

func folder(purpose string, platform func() (string, error)) (string, error) {
	if dir := os.Getenv("TURNVIEW_HOME"); dir != "" {
		return dir, nil
	}
	dir, err := platform()
	if err != nil {
		return "", fmt.Errorf("there is no folder for %s; set TURNVIEW_HOME: %w", purpose, err)
	}
	return filepath.Join(dir, "turnview"), nil
}

func userDataDir() (string, error) {
	switch runtime.GOOS {
	case "darwin":
		return os.UserConfigDir()
	case "windows":
		return os.UserCacheDir() // LocalAppData, since a live database must not roam
	}
	if dir := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(dir) {
		return dir, nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "share"), err
}
