package acp

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"turnview/session/agent"
	"turnview/session/internal/adapter/install"
)

// applyChoices sets the mode first, since an agent may have a model for each, and the effort after the model that offers it.
func (s *session) applyChoices(ctx context.Context, turn agent.Turn) error {
	mode, err := s.wantedMode(turn)
	if err != nil {
		return err
	}
	if err := s.choose(ctx, turn, "mode", s.choices.mode, mode); err != nil {
		return err
	}
	if err := s.choose(ctx, turn, "model", s.choices.model, s.options.Model); err != nil {
		return err
	}
	if err := s.choose(ctx, turn, "effort", s.choices.effort, s.options.Effort); err != nil {
		return err
	}
	for _, id := range slices.Sorted(maps.Keys(s.settings.Options)) {
		if err := s.choose(ctx, turn, "value for "+id+" called", func() *choice { return s.choices.withID(id) }, s.settings.Options[id]); err != nil {
			return err
		}
	}
	return nil
}

// choose looks the choice up again after the request, which replaces all options.
func (s *session) choose(ctx context.Context, turn agent.Turn, what string, find func() *choice, wanted string) error {
	c := find()
	if wanted == "" || wanted == c.current {
		return nil
	}
	if !c.offers(wanted) {
		return fmt.Errorf("%s has no %s %q; choose one of: %s", s.title, what, wanted, cmp.Or(strings.Join(c.ids(), ", "), "(it offers none)"))
	}
	method, params := s.requestFor(c, wanted)
	var now struct{ ConfigOptions []sdk.SessionConfigOption }
	if err := s.runtime.Call(ctx, turn.Cancel, method, params, &now); err != nil {
		return err
	}
	if c.id == "" {
		c.current = wanted
		return nil
	}
	s.choices.setOptions(now.ConfigOptions)
	return agent.Differs(what, wanted, find().current)
}

func (s *session) requestFor(c *choice, wanted string) (method string, params map[string]any) {
	switch {
	case c.isSwitch:
		return sdk.AgentMethodSessionSetConfigOption, map[string]any{"sessionId": s.id, "configId": c.id, "type": "boolean", "value": wanted == "true"}
	case c.id != "":
		return sdk.AgentMethodSessionSetConfigOption, map[string]any{"sessionId": s.id, "configId": c.id, "value": wanted}
	case c.category == sdk.SessionConfigOptionCategoryMode:
		return sdk.AgentMethodSessionSetMode, map[string]any{"sessionId": s.id, "modeId": wanted}
	default:
		return "session/set_model", map[string]any{"sessionId": s.id, "modelId": wanted}
	}
}

// modeFor returns the mode that the settings or the Profile give a level, if any.
func (s *session) modeFor(level agent.Access) string {
	mode := cmp.Or(s.settings.Modes[string(level)], s.profile.Modes[level])
	if renamed := s.profile.Renamed[mode]; renamed != "" && !s.choices.mode().offers(mode) {
		return renamed
	}
	return mode
}

// usualMode is that of the conversation's level, while the person has chosen none.
func (s *session) usualMode() string {
	if s.setup.Mode != "" && len(s.settings.Modes) == 0 {
		return s.setup.Mode
	}
	mode := s.modeFor(s.options.Access)
	if mode == "" && s.choices.mode().offers(s.record.FirstMode) {
		return s.record.FirstMode
	}
	return cmp.Or(mode, s.choices.firstMode)
}

// accessFor returns the level that a mode needs because the agent asks less in it, or "" if any will do.
func (s *session) accessFor(mode string) agent.Access {
	switch {
	case mode == s.modeFor(agent.Ask):
		return ""
	case mode == s.modeFor(agent.Edit):
		return agent.Edit
	case mode == s.modeFor(agent.Full), slices.Contains(s.profile.Unasking, mode):
		return agent.Full
	default:
		return ""
	}
}

func (s *session) allowsMode(mode string) bool {
	return agent.Mode{Needs: s.accessFor(mode)}.IsAllowedBy(s.options.Access)
}

func (s *session) wantedMode(turn agent.Turn) (string, error) {
	level := s.options.Access
	// A resumed session may still be in the mode of a wider level.
	if len(s.settings.Modes) > 0 && s.modeFor(level) == "" && level != "" && !s.examining {
		return "", install.Advice(fmt.Sprintf("Turnview's settings give %s modes, but none for the access level “%s”. Add one, or choose another level.", s.title, level))
	}
	if chosen := s.options.Mode; chosen != "" && !s.allowsMode(chosen) {
		turn.Notify(fmt.Sprintf("The mode “%s” needs the access level “%s”, so %s works in “%s”.", chosen, s.accessFor(chosen), s.title, s.usualMode()))
		s.keepMode(turn, "")
	}
	return cmp.Or(s.options.Mode, s.usualMode()), nil
}

// keepMode makes a mode the conversation's choice.
func (s *session) keepMode(turn agent.Turn, mode string) {
	if mode == s.usualMode() {
		mode = ""
	}
	if mode != s.options.Mode {
		s.options.Mode = mode
		turn.Emit(agent.Event{Kind: agent.ModeTaken, Mode: mode})
	}
}

// followMode keeps a mode that the agent has taken by itself, as after a plan. One that the level does not allow is taken back at once.
func (r *run) followMode(ctx context.Context) {
	c := r.choices.mode()
	if r.allowsMode(c.current) {
		r.keepMode(r.turn, c.current)
		return
	}
	usual := r.usualMode()
	r.turn.Notify(fmt.Sprintf("%s went into its mode “%s”, which asks less than the access level wants. It was put back in “%s”.", r.title, c.current, usual))
	method, params := r.requestFor(c, usual)
	r.runtime.Request(ctx, method, params)
	r.keepMode(r.turn, "")
}

// noteSettings reports whether an update is one of the session's commands or choices.
func (s *session) noteSettings(u sdk.SessionUpdate) bool {
	switch {
	case u.AvailableCommandsUpdate != nil:
		s.commands = []agent.Command{}
		for _, command := range u.AvailableCommandsUpdate.AvailableCommands {
			s.commands = append(s.commands, agent.Command{Name: command.Name, Description: command.Description})
		}
	case u.ConfigOptionUpdate != nil:
		s.choices.setOptions(u.ConfigOptionUpdate.ConfigOptions)
	case u.CurrentModeUpdate != nil:
		s.choices.mode().current = string(u.CurrentModeUpdate.CurrentModeId)
	case u.AgentMessageChunk != nil && s.profile.ModePrefix != "":
		mode, isReport := strings.CutPrefix(textOf(u.AgentMessageChunk.Content), s.profile.ModePrefix)
		if !isReport || !s.choices.mode().offers(mode) {
			return false
		}
		s.choices.mode().current = mode
	default:
		return false
	}
	return true
}
