package protocol

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"sync"
)

var (
	// ErrUnsupported reports that the terminal declined the protocol or did not
	// answer. The program should fall back to ordinary output.
	ErrUnsupported = errors.New("the terminal does not support OSC 9002")
	// ErrDisconnected reports that input ended before a reply came.
	ErrDisconnected = errors.New("the terminal disconnected")
)

// A Client is the program's side of one connection. Its methods are safe for
// concurrent use, but each [Block] belongs to one goroutine at a time.
//
// Requests wait for as long as their context allows, and are never repeated.
type Client struct {
	input *inbox
	ended chan struct{}
	// prefix keeps request IDs apart from those of an earlier program on the same PTY.
	prefix string

	writing sync.Mutex
	out     io.Writer
	encoder Encoder

	mu       sync.Mutex
	lastID   int
	waiting  map[string]waiter
	contexts map[string]*Context
}

type waiter struct {
	request message
	reply   chan *response
}

// NewClient talks to a terminal, which must be in raw mode. It reads in until
// that ends; what is not a protocol reply comes out of [Client.Input].
func NewClient(in io.Reader, out io.Writer) *Client {
	c := &Client{
		input: newInbox(), ended: make(chan struct{}), prefix: rand.Text()[:12] + ":", out: out,
		waiting: map[string]waiter{}, contexts: map[string]*Context{},
	}
	go func() {
		decoder := Decoder{Ordinary: c.input.put, Message: c.deliver}
		_, err := io.Copy(&decoder, in)
		decoder.Flush()
		if err == nil {
			err = io.EOF
		}
		c.input.end(err)
		close(c.ended)
	}()
	return c
}

// Input returns the terminal's ordinary input. Up to 16 MiB wait unread; after
// that, replies are held up too.
func (c *Client) Input() io.Reader { return c.input }

// Write sends ordinary output, never in the middle of a message.
func (c *Client) Write(p []byte) (int, error) {
	c.writing.Lock()
	defer c.writing.Unlock()
	return c.out.Write(p)
}

// Capabilities is what a terminal offers.
type Capabilities struct {
	// Optional lists the content types that it takes beside TextPlain.
	Optional []ContentType
}

// Richest returns the best content type on offer.
func (c Capabilities) Richest() ContentType {
	for _, kind := range []ContentType{TextLines, TextStyled} {
		if slices.Contains(c.Optional, kind) {
			return kind
		}
	}
	return TextPlain
}

// Negotiate asks whether the terminal speaks the protocol. Most terminals stay
// silent, so ctx needs a deadline; two seconds is customary. Every error wraps
// [ErrUnsupported].
func (c *Client) Negotiate(ctx context.Context) (Capabilities, error) {
	res, err := c.request(ctx, message{Kind: kindQuery})
	if err != nil {
		return Capabilities{}, fmt.Errorf("%w: %w", ErrUnsupported, err)
	}
	if res.outcome != "supported" {
		return Capabilities{}, ErrUnsupported
	}
	return Capabilities{Optional: res.types}, nil
}

// Open starts a Context.
func (c *Client) Open(ctx context.Context) (*Context, error) {
	res, err := c.request(ctx, message{Kind: kindOpen})
	if err != nil {
		return nil, err
	}
	opened := &Context{client: c, id: res.Context, rejected: make(chan struct{})}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.contexts[opened.id] = opened
	return opened, nil
}

func (c *Client) nextID() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lastID++
	return strconv.Itoa(c.lastID)
}

func (c *Client) send(m message) error {
	data, err := m.encode()
	if err != nil {
		return err
	}
	c.writing.Lock()
	defer c.writing.Unlock()
	frames, err := c.encoder.Encode(data)
	if err != nil {
		return err
	}
	_, err = c.out.Write(frames)
	return err
}

func (c *Client) request(ctx context.Context, m message) (*response, error) {
	m.Request, m.Body = c.prefix+c.nextID(), object{}
	reply := make(chan *response, 1)
	c.mu.Lock()
	c.waiting[m.Request] = waiter{m, reply}
	c.mu.Unlock()
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.waiting, m.Request)
	}()
	if err := c.send(m); err != nil {
		return nil, err
	}
	select {
	case res := <-reply:
		return res.result()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case <-c.ended:
		if len(reply) > 0 {
			return (<-reply).result()
		}
		return nil, ErrDisconnected
	}
}

func (r *response) result() (*response, error) {
	if r.refusal != nil {
		return nil, r.refusal
	}
	return r, nil
}

func (c *Client) deliver(data []byte) {
	res := parseResponse(data)
	if res == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if res.Kind == kindError {
		if owner := c.contexts[res.Context]; owner != nil {
			owner.reject(res.refusal)
		}
		return
	}
	w, ok := c.waiting[res.Request]
	if ok && res.Kind == responseKinds[w.request.Kind] && (res.Kind != kindClosed || res.Context == w.request.Context) {
		delete(c.waiting, res.Request)
		w.reply <- res
	}
}
