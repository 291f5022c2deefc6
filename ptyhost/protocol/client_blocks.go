package protocol

import (
	"context"
	"errors"
	"fmt"
)

// A Context is a group of Blocks that are closed together.
//
// Operations get no reply when they succeed, so a refusal comes later than the
// call that caused it: see [Context.Rejected].
type Context struct {
	client   *Client
	id       string
	rejected chan struct{}
	err      error // guarded by client.mu
}

// A Block is a piece of history that its program can edit until it is sealed.
// Content too large for one message is sent as several.
type Block struct {
	context *Context
	id      string
	state   string
}

// ID returns the name that the terminal gave the Context.
func (c *Context) ID() string { return c.id }

// Rejected is closed when the terminal first refuses one of the Context's
// operations. The refused Block is unchanged; [Block.Update] puts it right.
func (c *Context) Rejected() <-chan struct{} { return c.rejected }

// Err returns the first refusal, which wraps an [*Error], or nil.
func (c *Context) Err() error {
	c.client.mu.Lock()
	defer c.client.mu.Unlock()
	return c.err
}

func (c *Context) reject(refusal *Error) {
	if c.err == nil {
		c.err = fmt.Errorf("the terminal rejected an operation: %w", refusal)
		close(c.rejected)
	}
}

// Sync waits until the terminal has handled all earlier operations, and then
// returns [Context.Err].
func (c *Context) Sync(ctx context.Context) error {
	if _, err := c.client.request(ctx, message{Kind: kindQuery}); err != nil {
		return err
	}
	return c.Err()
}

// Close seals the Context's Blocks and waits for the terminal to confirm it.
// A nil result means that every operation was applied.
func (c *Context) Close(ctx context.Context) error {
	_, err := c.client.request(ctx, message{Kind: kindClose, Context: c.id})
	c.client.mu.Lock()
	defer c.client.mu.Unlock()
	delete(c.client.contexts, c.id)
	return errors.Join(c.err, err)
}

// Append adds a mutable Block at the end of the history. Its id must be new in
// the Context.
func (c *Context) Append(id string, content Content) (*Block, error) {
	b := &Block{context: c, id: id}
	err := b.edit(kindAppend, content, func(part Content) object {
		return object{"lifecycle": "mutable", "content": part.typed()}
	})
	if err != nil {
		return nil, err
	}
	return b, nil
}

// Update replaces all of the Block's content, and may change its type.
func (b *Block) Update(content Content) error {
	return b.edit(kindUpdate, content, func(part Content) object {
		return object{"content": part.typed()}
	})
}

// Extend adds content of the Block's type. The first of several lines joins the
// Block's last line. Empty content is not sent.
func (b *Block) Extend(content Content) error {
	if content.Len() == 0 && len(content.Lines) == 0 {
		return nil
	}
	return b.edit(kindExtend, content, func(part Content) object {
		return object{"base_operation_id": b.state, "fragment": part.data()}
	})
}

// ReplaceSuffix keeps the first retain scalars, which must be fewer than the
// Block has, and adds content as Extend does.
func (b *Block) ReplaceSuffix(retain int, content Content) error {
	return b.edit(kindReplaceSuffix, content, func(part Content) object {
		return object{"base_operation_id": b.state, "retain": retain, "replacement": part.data()}
	})
}

// Seal ends the editing of the Block.
func (b *Block) Seal() error {
	_, err := b.send(kindSeal, object{})
	return err
}

func (b *Block) edit(kind string, content Content, body func(Content) object) error {
	if content.leastSize() < MaxMessageBytes {
		id, err := b.send(kind, body(content))
		if err == nil {
			b.state = id
		}
		if !errors.Is(err, ErrMessageSize) {
			return err
		}
	}
	head, tail, ok := content.halve()
	if !ok {
		return ErrMessageSize
	}
	if err := b.edit(kind, head, body); err != nil {
		return err
	}
	return b.Extend(tail)
}

func (b *Block) send(kind string, body object) (id string, err error) {
	client := b.context.client
	id, body["block_id"] = client.nextID(), b.id
	return id, client.send(message{Kind: kind, Operation: id, Context: b.context.id, Body: body})
}
