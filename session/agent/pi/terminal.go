package pi

import (
	"os"
	"path/filepath"
	"slices"

	"turnview/assets"
	"turnview/session/agent"
)

// SignIn runs Pi with no session and no tools. Our extension types the command that signs in.
func (Adapter) SignIn(options agent.Options) (agent.Launch, error) {
	program, err := npmPackage.Find(options.Program)
	if err != nil {
		return agent.Launch{}, err
	}
	s := session{program: program, folder: options.Home.Folder}
	extension := filepath.Join(s.folder, extensionFile)
	return agent.Launch{
		Command: program.Command("--no-session", "--no-tools", "--no-approve", "--no-context-files", "--extension", extension),
		Dir:     s.folder, Env: append(s.environment(), "TURNVIEW_UI=sign-in"),
	}, os.WriteFile(extension, assets.PiExtension, 0o600)
}

func (s *session) OwnUI() agent.Launch {
	at := slices.Index(s.launched, headless[0])
	return agent.Launch{
		Command: slices.Delete(slices.Clone(s.launched), at, at+len(headless)),
		Dir:     s.workingFolder(), Env: append(s.environment(), "TURNVIEW_UI=conversation"),
	}
}
