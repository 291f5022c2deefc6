package protocol

import "sort"

// blockState is what the Endpoint must know of a Block to judge an operation.
// The text itself lives only in the Display.
type blockState struct {
	shown    DisplayBlock // nil once sealed
	state    digest
	kind     ContentType
	length   int
	hasLines bool
	fills    []extent // the fill lines, in order
}

type extent struct{ start, end int }

func (e *Endpoint) operate(r *received) error {
	op := r.operation()
	context := e.open[r.Context]
	if context != nil {
		id := digestOf(r.Operation)
		if _, used := context.operations[id]; used {
			return refuse(OperationIDReused, "this operation_id was used before in the Context")
		}
		if e.operations == maxOperationIDs {
			return refuse(ResourceExhausted, "open Contexts hold %d operations already", maxOperationIDs)
		}
		context.operations[id] = struct{}{}
		e.operations++
	}
	if r.structure != nil {
		return r.structure
	}
	if context == nil {
		return refuse(ContextNotOpen, "the Context is unknown, closed or invalidated")
	}
	block := context.blocks[digestOf(op.block)]
	switch {
	case r.Kind == kindAppend && block != nil:
		return refuse(BlockIDReused, "this block_id was used before in the Context")
	case r.Kind == kindAppend:
		return e.appendBlock(context, r, op)
	case block == nil:
		return refuse(BlockNotFound, "the Context has no such Block")
	case block.shown == nil:
		return refuse(BlockSealed, "the Block is sealed")
	case r.Kind == kindSeal:
		*block = blockState{}
		return nil
	case r.Kind == kindUpdate:
		return block.update(r, op)
	default:
		return block.splice(r, op)
	}
}

func (e *Endpoint) appendBlock(context *openContext, r *received, op operation) error {
	if r.content != nil {
		return r.content
	}
	shown, err := e.display.Append(r.Context, op.block, op.content)
	if err != nil {
		return err
	}
	block := &blockState{}
	if !op.sealed {
		block.shown = shown
		block.add(r, op.content)
	}
	context.blocks[digestOf(op.block)] = block
	return nil
}

func (b *blockState) update(r *received, op operation) error {
	if r.content != nil {
		return r.content
	}
	if err := b.shown.Update(op.content); err != nil {
		return err
	}
	*b = blockState{shown: b.shown}
	b.add(r, op.content)
	return nil
}

func (b *blockState) splice(r *received, op operation) error {
	if digestOf(op.base) != b.state {
		return refuse(ContentStateMismatch, "base_operation_id is not the Block's last edit")
	}
	retain := b.length
	if r.Kind == kindReplaceSuffix {
		if op.retain >= int64(b.length) {
			return refuse(InvalidContentBoundary, "retain must be less than the Block's length, %d", b.length)
		}
		retain = int(op.retain)
	}
	content := op.content
	if content.Type == "" && b.kind != TextPlain {
		content.Type = b.kind
	}
	if content.Type != b.kind {
		return refuse(InvalidContent, "the new content does not have the shape of %s", b.kind)
	}
	if r.content != nil {
		return r.content
	}
	fills := b.fills[:sort.Search(len(b.fills), func(i int) bool { return b.fills[i].start > retain })]
	endsInFill := len(fills) > 0 && fills[len(fills)-1].end >= retain
	if b.hasLines && len(content.Lines) > 0 {
		if joined := content.Lines[0]; joined.hasAttributes() {
			return refuse(InvalidContent, "the first line joins an existing one, so it may declare no attributes")
		} else if endsInFill && len(joined.Spans) > 0 {
			return refuse(InvalidContent, "text cannot join a fill line")
		}
	}
	if err := b.shown.Splice(b.length-retain, content); err != nil {
		return err
	}
	if endsInFill {
		fills[len(fills)-1].end = retain
	}
	b.length, b.fills = retain, fills
	b.add(r, content)
	return nil
}

func (b *blockState) add(r *received, content Content) {
	b.state, b.kind = digestOf(r.Operation), content.Type
	start := b.length
	for _, line := range content.Lines {
		end := start + spansLen(line.Spans)
		if line.Fill {
			b.fills = append(b.fills, extent{start, end})
		}
		start, b.hasLines = end+1, true
	}
	b.length += content.Len()
}
