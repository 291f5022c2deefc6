package history

const (
	pageBits = 9
	pageSize = 1 << pageBits
)

// blockList numbers Blocks so that either end can grow or shrink without
// renumbering. Pages carry totals, so the scrollbar need not visit every Block.
type blockList struct {
	pages      map[int64]*page
	first, end int64
}

type page struct {
	blocks [pageSize]*Block
	amount amount
}

// An amount of text, from which a number of rows can be estimated.
type amount struct{ lines, bytes, prompts int }

// amountBefore measures up to a line and an offset, leaving out what is folded away.
func (b *Block) amountBefore(number, offset int) amount {
	if b.closedGroup() != nil {
		return amount{}
	}
	a := amount{lines: number - b.firstLine(), bytes: offset - b.start()}
	if n := b.notes; n != nil && n.closed {
		if from, to := max(n.fold.From, b.firstLine()+1), min(n.fold.To, b.lastLine()+1); from < to && from <= number {
			a.lines -= min(number, to) - from
			a.bytes -= min(offset, b.line(to-1).end) - b.line(from).start
		}
	}
	if b.keepsToOneRow() {
		a.bytes = min(a.bytes, a.lines*usualRowBytes)
	}
	return a
}

// usualRowBytes is about what a row holds.
const usualRowBytes = 80

func (b *Block) amount() amount {
	a := b.amountBefore(b.lastLine()+1, b.end())
	if g := b.closedGroup(); g != nil && g.first == b {
		a.lines = 1
	}
	if b.annotation.Role == RolePrompt {
		a.prompts = 1
	}
	return a
}

func (l *blockList) at(seq int64) *Block {
	if seq < l.first || seq >= l.end {
		return nil
	}
	return l.pages[seq>>pageBits].blocks[seq&(pageSize-1)]
}

func (l *blockList) front() *Block { return l.at(l.first) }
func (l *blockList) back() *Block  { return l.at(l.end - 1) }

func (l *blockList) pushBack(b *Block) {
	l.put(l.end, b)
	l.end++
}

func (l *blockList) pushFront(b *Block) {
	if l.first == l.end {
		l.pushBack(b) // a reader whose text was all trimmed waits at this number
		return
	}
	l.first--
	l.put(l.first, b)
}

func (l *blockList) put(seq int64, b *Block) {
	if l.pages[seq>>pageBits] == nil {
		l.pages[seq>>pageBits] = &page{}
	}
	b.seq = seq
	l.pages[seq>>pageBits].blocks[seq&(pageSize-1)] = b
}

func (l *blockList) popFront() {
	key := l.first >> pageBits
	l.pages[key].blocks[l.first&(pageSize-1)] = nil
	l.first++
	if l.first>>pageBits != key {
		delete(l.pages, key)
	}
}

func (l *blockList) popBack() {
	l.end--
	if l.pages[l.end>>pageBits].blocks[l.end&(pageSize-1)] = nil; l.end&(pageSize-1) == 0 {
		delete(l.pages, l.end>>pageBits)
	}
}

func (l *blockList) resize(b *Block, sign int) {
	total, part := &l.pages[b.seq>>pageBits].amount, b.amount()
	total.lines += sign * part.lines
	total.bytes += sign * part.bytes
	total.prompts += sign * part.prompts
}

// seek walks from the front, by whole pages where it can, until stop is true
// of a stretch that ends before Block next. It returns the Block where that
// happened (or the last), and the weight of what comes before it.
func (l *blockList) seek(weigh func(amount) int, stop func(next int64, weight int) bool) (*Block, int) {
	seq, passed := l.first, 0
	for {
		next := (seq>>pageBits + 1) << pageBits
		weight := passed + weigh(l.pages[seq>>pageBits].amount)
		if next >= l.end || stop(next, weight) {
			break
		}
		seq, passed = next, weight
	}
	for ; ; seq++ {
		weight := passed + weigh(l.at(seq).amount())
		if seq+1 == l.end || stop(seq+1, weight) {
			return l.at(seq), passed
		}
		passed = weight
	}
}
