package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"turnview/session"
	"turnview/session/store"
)

func setCommand() *cobra.Command {
	var chosen store.Choices
	var without []string
	var name string
	command := &cobra.Command{
		Use: "set ID", Short: "Change a conversation's model, effort, mode, access or name, from its next turn on", Args: needs("a conversation's id", 1, 1),
	}
	flags := command.Flags()
	command.RunE = withStore(func(ctx context.Context, s *store.Store, args []string) error {
		c, err := s.Get(args[0])
		if err != nil {
			return Failed(err)
		}
		chosen.Without = strings.Join(without, "\n")
		for flag, fields := range map[string][2]*string{
			"model": {&c.Model, &chosen.Model}, "effort": {&c.Effort, &chosen.Effort}, "mode": {&c.Mode, &chosen.Mode},
			"access": {&c.Access, &chosen.Access}, "without": {&c.Without, &chosen.Without},
		} {
			if flags.Changed(flag) {
				*fields[0] = *fields[1]
			}
		}
		plan, err := session.Resume(c.Choices)
		if err == nil && cmp.Or(chosen.Model, chosen.Effort, chosen.Mode) != "" {
			err = plan.CheckModel(ctx)
		}
		if err != nil {
			return err
		} else if flags.Changed("name") {
			err = s.Rename(c.ID, name)
		}
		if err == nil {
			err = s.Choose(c.ID, plan.Choices())
		}
		return Failed(err)
	})
	flags.StringVar(&chosen.Model, "model", "", "a model from “doctor --json”")
	flags.StringVar(&chosen.Effort, "effort", "", "an effort that the model supports")
	flags.StringVar(&chosen.Mode, "mode", "", modeHelp)
	flags.StringVar(&chosen.Access, "access", "", accessHelp)
	flags.StringArrayVar(&without, "without", nil, "an extension or server not to load; empty to load all again")
	flags.StringVar(&name, "name", "", "up to 160 characters")
	command.MarkFlagsOneRequired("model", "effort", "mode", "access", "without", "name")
	return command
}

func compactCommand() *cobra.Command {
	return &cobra.Command{
		Use: "compact ID", Short: "Have the agent summarise a conversation, to free its context", Args: needs("a conversation's id", 1, 1),
		RunE: withStore(func(ctx context.Context, s *store.Store, args []string) error {
			return send(ctx, session.Message{Store: s, Conversation: args[0], Prompt: store.Prompt{Text: session.CompactPrompt, Compact: true}})
		}),
	}
}

func trustCommand() *cobra.Command {
	var withdraw bool
	command := &cobra.Command{
		Use: "trust DIR", Short: "Let a folder's own instructions, skills and extensions load", Args: needs("one folder", 1, 1),
		RunE: withStore(func(_ context.Context, s *store.Store, args []string) error {
			folder, err := session.CanonicalFolder(args[0])
			if err != nil && !withdraw {
				return err
			}
			return Failed(s.SetTrust(cmp.Or(folder, args[0]), !withdraw))
		}),
	}
	command.Flags().BoolVar(&withdraw, "withdraw", false, "take the trust back")
	return command
}
