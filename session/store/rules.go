package store

import "database/sql"

// A Rule lets the commands that begin with some words run without a question.
type Rule struct {
	// Project is set for a rule of a project, and Conversation for one of a conversation.
	Project, Conversation string
	Words                 string
	// Name is that of the conversation, for a rule that has been read.
	Name string
}

// AddRules stores all of them or none. A rule that is there already stays as it is.
func (s *Store) AddRules(rules ...Rule) error {
	return s.change(func(tx *sql.Tx) error {
		for _, r := range rules {
			if err := exec(tx, "INSERT OR IGNORE INTO rules VALUES (?, nullif(?, ''), ?)", r.Project, r.Conversation, r.Words); err != nil {
				return err
			}
		}
		return nil
	})
}

// WithdrawRule holds from the next call on, also in a turn that is running.
func (s *Store) WithdrawRule(r Rule) error {
	return s.change(func(tx *sql.Tx) error {
		return exec(tx, "DELETE FROM rules WHERE project = ? AND ifnull(conversation, '') = ? AND words = ?", r.Project, r.Conversation, r.Words)
	})
}

// Rules returns every rule, those of projects first.
func (s *Store) Rules() ([]Rule, error) { return s.rules("TRUE") }

// RulesFor returns the rules of a project and those of a conversation. Either may be empty.
func (s *Store) RulesFor(project, conversation string) ([]Rule, error) {
	return s.rules("r.project = nullif(?, '') OR r.conversation = ?", project, conversation)
}

func (s *Store) rules(condition string, values ...any) (rules []Rule, err error) {
	var r Rule
	err = each(s.db, `SELECT r.project, ifnull(r.conversation, ''), r.words, ifnull(c.name, '') FROM rules r LEFT JOIN conversations c ON c.id = r.conversation
		WHERE `+condition+` ORDER BY r.project = '', r.project, c.name, r.conversation, r.words`, values,
		[]any{&r.Project, &r.Conversation, &r.Words, &r.Name}, func() { rules = append(rules, r) })
	return rules, s.explain(err)
}
