package client

import (
	"fmt"
	"slices"

	"turnview/session/internal/policy"
	"turnview/session/store"
)

// Rules returns the command rules of every project and conversation.
func (c *Client) Rules() ([]Rule, error) { return c.store.Rules() }

// RulesOf returns a project's own rules.
func (c *Client) RulesOf(project string) ([]Rule, error) { return c.store.RulesFor(project, "") }

// WithdrawRule removes one that has been listed.
func (c *Client) WithdrawRule(rule Rule) error { return c.store.WithdrawRule(rule) }

// CheckRules says what is wrong with the words of a rule.
func CheckRules(words string) error {
	_, err := policy.ParseRules(words)
	return err
}

// Allow gives a project the rules that a person has typed.
func (c *Client) Allow(project, words string) error {
	rules, err := policy.RulesToStore(words, store.Rule{Project: project})
	if err != nil {
		return err
	}
	return c.store.AddRules(rules...)
}

// Disallow withdraws a project's rules by their words. If one of them is not there, it withdraws none.
func (c *Client) Disallow(project, words string) error {
	named, err := policy.RulesToStore(words, store.Rule{Project: project})
	if err != nil {
		return err
	}
	existing, err := c.RulesOf(project)
	if err != nil {
		return err
	}
	for _, rule := range named {
		if !slices.Contains(existing, rule) {
			return store.Refusal(fmt.Sprintf("%s has no rule “%s”", project, rule.Words))
		}
	}
	for _, rule := range named {
		if err := c.store.WithdrawRule(rule); err != nil {
			return err
		}
	}
	return nil
}
