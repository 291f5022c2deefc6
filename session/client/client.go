// Package client is all that a front end may ask or do: conversations, their turns
// and drafts, projects' files, and the processes that hold conversations.
//
// Every method of a [Client] or a [Presence] may wait for a disk or another process, so
// none is for a UI thread. They take and return plain data. Structs may gain fields.
package client

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"turnview/session"
	"turnview/session/exchange"
	"turnview/session/internal/runner"
	"turnview/session/internal/workspace"
	"turnview/session/store"
)

// Config says where a Client works. The zero Config is the person's own store, with this program as the runner.
type Config struct {
	// Folder is the store's. It must be the one that Env leads to.
	Folder string
	// Program is the Turnview executable that runs agents, and Env its environment.
	Program string
	Env     []string
}

// A Client is safe for concurrent use.
type Client struct {
	store    *store.Store
	launcher runner.Launcher
}

// Open opens the store, and creates or migrates it if need be.
func Open(config Config) (*Client, error) {
	c := &Client{launcher: runner.Launcher{Program: config.Program, Env: config.Env}}
	var err error
	if config.Folder == "" {
		c.store, err = session.OpenStore()
	} else {
		c.store, err = store.Open(config.Folder)
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

// Close leaves every runner as it is.
func (c *Client) Close() error { return c.store.Close() }

// Folder returns where the conversations are kept.
func (c *Client) Folder() string { return filepath.Dir(c.store.Path()) }

// Revision returns a number that changes whenever the result of [Client.List] may have.
func (c *Client) Revision() (int, error) { return c.store.Revision() }

// LastWrite returns when anybody last stored anything. It costs far less than Revision.
func (c *Client) LastWrite() time.Time { return c.store.Written() }

// Watch signals whenever anybody writes, until ctx ends. A signal may come before its write can be read. Not every system can do this.
func (c *Client) Watch(ctx context.Context) (<-chan struct{}, error) { return c.store.Watch(ctx) }

// Maintain looks for damage, and returns what it finds. It then erases what a
// crash has left half done and finishes the search index. It may take a long time.
func (c *Client) Maintain(ctx context.Context) (damage error) {
	if err := c.store.Check(ctx); err != nil {
		return err
	}
	_ = exchange.Reread(ctx, c.store) // the next start tries again, and the older reading stands until then
	// None of these changes what any call returns.
	_ = c.store.Sweep(ctx)
	workspace.Tidy(c.store, false)
	_ = c.store.Index(ctx)
	return nil
}

// Sweep erases what a killed import, fork or delete has left. It is cheap when there is nothing.
func (c *Client) Sweep(ctx context.Context) error { return c.store.Sweep(ctx) }

// ClaimWindow makes the caller the store's one window, until it calls leave. If
// there is one already, it hands that the request, and leave is nil.
func (c *Client) ClaimWindow(request string) (leave func(), err error) {
	return c.store.ClaimWindow(request)
}

// TakeLaunches returns the requests of later launches, each once.
func (c *Client) TakeLaunches() ([]string, error) { return c.store.TakeLaunches() }

// Recall returns what the window has remembered under a name. Such facts are only a convenience, so an error gives "".
func (c *Client) Recall(name string) string {
	value, _ := c.store.Recall(name)
	return value
}

// Remember keeps a fact about the window for its next start, if it can.
func (c *Client) Remember(name, value string) {
	if c.Recall(name) != value {
		_ = c.store.Remember(name, value)
	}
}

// IsRefusal reports whether an error is in what was asked, where the store itself is well.
func IsRefusal(err error) bool {
	_, refused := errors.AsType[store.Refusal](err)
	return refused
}
