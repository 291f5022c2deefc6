package codex

import (
	"context"
	"path/filepath"
)

const (
	readProfile = "turnview-read"
	// preApproved is the mode of an MCP tool that never asks, and usual that of one which asks unless it only reads.
	preApproved, usual = "approve", "auto"
)

// voidStandingApprovals keeps what the person has once allowed in Codex itself from changing anything under read access.
func (s *session) voidStandingApprovals(ctx context.Context, cancel <-chan struct{}, params, config object) error {
	// A command that a rule allows leaves the sandbox, unless the profile hides some path.
	delete(params, "sandbox")
	params["permissions"] = readProfile
	config["permissions."+readProfile] = object{"filesystem": object{":root": "read", filepath.Join(s.options.Home.Folder, "nothing"): "deny"}}

	var settings struct {
		Config struct {
			Servers map[string]toolApprovals `json:"mcp_servers"`
			Apps    map[string]toolApprovals
		}
	}
	err := s.runtime.Call(ctx, cancel, "config/read", object{"cwd": s.folder}, &settings)
	for name, server := range settings.Config.Servers {
		server.void("mcp_servers."+name, config)
	}
	for name, app := range settings.Config.Apps {
		app.void("apps."+name, config)
	}
	return err
}

// toolApprovals is what the person's settings say of an MCP server's tools, or an app's.
type toolApprovals struct {
	Default string `json:"default_tools_approval_mode"`
	Tools   map[string]struct {
		Mode string `json:"approval_mode"`
	}
}

func (a toolApprovals) void(table string, config object) {
	if a.Default == preApproved {
		config[table+".default_tools_approval_mode"] = usual
	}
	tools := object{} // a table, since a tool's name may have a dot
	for tool, setting := range a.Tools {
		if setting.Mode == preApproved {
			tools[tool] = object{"approval_mode": usual}
		}
	}
	if len(tools) > 0 {
		config[table+".tools"] = tools
	}
}
