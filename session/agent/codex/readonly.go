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
			Servers map[string]struct {
				Default string `json:"default_tools_approval_mode"`
				Tools   map[string]struct {
					Mode string `json:"approval_mode"`
				}
			} `json:"mcp_servers"`
		}
	}
	err := s.runtime.Call(ctx, cancel, "config/read", object{"cwd": s.folder}, &settings)
	for name, server := range settings.Config.Servers {
		if server.Default == preApproved {
			config["mcp_servers."+name+".default_tools_approval_mode"] = usual
		}
		// A table, since a tool's name may have a dot.
		tools := object{}
		for tool, setting := range server.Tools {
			if setting.Mode == preApproved {
				tools[tool], config["mcp_servers."+name+".tools"] = object{"approval_mode": usual}, tools
			}
		}
	}
	return err
}
