package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"turnview/session"
	"turnview/session/client"
)

// remark writes to stderr, which leaves stdout to what a program reads.
func remark(notes ...string) {
	for _, note := range notes {
		fmt.Fprintln(os.Stderr, "turnview:", session.Inert(note))
	}
}

// warnOfClashes tells what a conversation's worktree would conflict with. A merge reports whatever keeps that from being known.
func warnOfClashes(ctx context.Context, id string) {
	c, err := client.Open(client.Config{})
	if err != nil {
		return
	}
	defer func() { _ = c.Close() }() // it was only read
	warnings, _ := c.Clashes(ctx, id)
	remark(warnings...)
}

func commitCommand() *cobra.Command {
	var message string
	command := &cobra.Command{
		Use: "commit ID -m MESSAGE", Short: "Commit the files that a conversation changed, and nothing else", Args: needs("a conversation's id", 1, 1),
		RunE: withClient(func(ctx context.Context, c *client.Client, args []string) error {
			pending, err := c.Uncommitted(ctx, args[0])
			if err != nil {
				return err
			}
			var paths []string
			for _, file := range pending {
				if file.Own {
					paths = append(paths, file.Path)
				}
			}
			commits, err := c.Commit(ctx, args[0], paths, message)
			for _, commit := range commits {
				fmt.Println(commit)
			}
			return err
		}),
	}
	command.Flags().StringVarP(&message, "message", "m", "", "the commit's message")
	return command
}

func mergeCommand() *cobra.Command {
	var request client.MergeRequest
	var resolve bool
	command := &cobra.Command{
		Use: "merge ID", Short: "Commit a worktree's work, and merge it into its base", Args: needs("a conversation's id", 1, 1),
		RunE: withClient(func(ctx context.Context, c *client.Client, args []string) error {
			err := merge(ctx, c, args[0], request)
			conflict, conflicts := errors.AsType[client.Conflict](err)
			switch {
			case !conflicts:
				return err
			case !resolve:
				return fmt.Errorf("%w.\nTo have the agent resolve it in the worktree: turnview merge %s --resolve", err, args[0])
			}
			if err := sendDetached(ctx, c, args[0], client.Prompt{Text: conflict.Request()}); err != nil {
				return err
			}
			return fmt.Errorf("%w.\nThe agent has been asked to resolve it. Follow that with “turnview watch %s”, and then merge again", err, args[0])
		}),
	}
	command.Flags().StringVarP(&request.Message, "message", "m", "", "the message for what is uncommitted; by default the conversation's name")
	command.Flags().StringVar(&request.Into, "into", "", "a local `branch` to merge into in place of the base")
	command.Flags().BoolVar(&resolve, "resolve", false, "on a conflict, ask the agent to resolve it in the worktree")
	return command
}

func merge(ctx context.Context, c *client.Client, id string, request client.MergeRequest) error {
	conversation, err := c.Get(id)
	if err != nil {
		return err
	}
	if conversation.Worktree.Name != "" {
		pending, err := c.Uncommitted(ctx, id)
		if err != nil {
			return err
		}
		for _, file := range pending {
			if file.Merged {
				request.Paths = append(request.Paths, file.Path)
			} else {
				remark("left out, since this conversation has not changed it: " + file.Name)
			}
		}
	}
	merged, err := c.Merge(ctx, id, request)
	into := cmp.Or(request.Into, conversation.Worktree.Base)
	switch {
	case err != nil:
	case merged:
		fmt.Println(session.Inert(fmt.Sprintf("merged %s into %s", conversation.Worktree.Branch, into)))
	default:
		fmt.Println(session.Inert(into + " has all of it already"))
	}
	return err
}

const discardHelp = "remove for good the worktree's files of which git has no copy, such as ignored ones"

// withConsent runs remove, and again with consent to discard whatever that names, if the person has given it.
func withConsent(consent client.Consent, discard bool, advice string, remove func(client.Consent) error) error {
	err := remove(consent)
	unsaved, asks := errors.AsType[client.Unsaved](err)
	switch {
	case !asks:
		return err
	case !discard:
		return fmt.Errorf("nothing was removed, since %w.\n%s", err, advice)
	}
	remark("Discarding " + client.Names(unsaved.Names))
	return remove(client.Consent{Discard: unsaved.Names})
}

func archiveCommand() *cobra.Command {
	var consent client.Consent
	var restore, discard bool
	command := &cobra.Command{
		Use: "archive ID", Short: "Put a conversation and its worktree away, or bring them back", Args: needs("a conversation's id", 1, 1),
		RunE: withClient(func(ctx context.Context, c *client.Client, args []string) error {
			if restore {
				return c.Restore(ctx, args[0])
			}
			const advice = "Give --keep-ignored to keep them with the archive, or --discard-ignored to remove them"
			return withConsent(consent, discard, advice, func(consent client.Consent) error { return c.Archive(ctx, args[0], consent) })
		}),
	}
	command.Flags().BoolVar(&restore, "restore", false, "bring them back; this also mends a worktree that has been emptied")
	command.Flags().BoolVar(&consent.Keep, "keep-ignored", false, "keep the ignored files that were made or edited in the worktree")
	command.Flags().BoolVar(&discard, "discard-ignored", false, discardHelp)
	command.MarkFlagsMutuallyExclusive("restore", "keep-ignored", "discard-ignored")
	return command
}

func deleteCommand() *cobra.Command {
	var discard bool
	command := &cobra.Command{
		Use: "delete ID", Short: "Delete a conversation for good; its worktree's work stays on a branch", Args: needs("a conversation's id", 1, 1),
		RunE: withClient(func(ctx context.Context, c *client.Client, args []string) error {
			const advice = "Move them away, or give --discard-ignored to remove them"
			return withConsent(client.Consent{}, discard, advice, func(consent client.Consent) error {
				kept, err := c.RemoveWorktree(ctx, args[0], consent)
				if kept != "" {
					remark(kept)
				}
				if err != nil {
					return err
				}
				return c.Delete(ctx, args[0])
			})
		}),
	}
	command.Flags().BoolVar(&discard, "discard-ignored", false, discardHelp)
	return command
}
