package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"turnview/session"
	"turnview/session/client"
	"turnview/session/store"
)

func allowCommand() *cobra.Command {
	var withdraw bool
	command := &cobra.Command{
		Use: "allow DIR [WORDS]", Short: "List, add or withdraw the commands that run in a project without a card",
		Long: "List a project's command rules, or add one, such as: allow . 'go test'\n" +
			"A rule lets through every command that begins with its words, whatever follows them.",
		Args: needs("a folder, and perhaps a rule's words in quotes", 1, 2),
		RunE: withClient(func(_ context.Context, c *client.Client, args []string) error {
			folder, err := session.CanonicalFolder(args[0])
			adds := len(args) == 2 && !withdraw
			if err != nil {
				// A folder that is gone may still have rules, under the path that it had.
				folder = args[0]
				if rules, _ := c.RulesOf(folder); adds || len(rules) == 0 {
					return store.Refusal(err.Error())
				}
			}
			switch {
			case adds:
				return c.Allow(folder, args[1])
			case len(args) == 2:
				return c.Disallow(folder, args[1])
			case withdraw:
				return store.Refusal("--withdraw needs the words of the rule")
			default:
				return listRules(c, folder)
			}
		}),
	}
	command.Flags().BoolVar(&withdraw, "withdraw", false, "take the rule back")
	return command
}

func listRules(c *client.Client, project string) error {
	rules, err := c.RulesOf(project)
	for _, rule := range rules {
		if _, err := fmt.Println(session.Inert(rule.Words)); err != nil {
			return err
		}
	}
	return err
}
