package store

import (
	"cmp"
	"context"
	"database/sql"
)

// pageBytes ends a page early when its items are large.
const pageBytes = 4 << 20

// A Range asks for one page of a list that is ordered by seq.
type Range struct {
	After       int64 // the Next of the page before; 0 for the first
	Limit       int
	Bytes       int // the page ends once its items are this large; 0 for pageBytes
	NewestFirst bool
}

// A Page is part of a list.
type Page[T any] struct {
	Items []T
	Next  int64 // 0 on the last page
}

// A row knows its place in a list and roughly how much memory it takes.
type row interface {
	seqAndSize() (seq int64, size int)
}

// page returns one page of query, which is a SELECT with no WHERE clause. seq names the column
// that orders it.
func page[T row](ctx context.Context, s querier, scan func(*sql.Rows) (T, error), query, seq string, c conditions, r Range) (Page[T], error) {
	beyond, order := " > ?", " ORDER BY "+seq
	if r.NewestFirst {
		beyond, order = " < ?", order+" DESC"
	}
	if r.After != 0 {
		c.add(seq+beyond, r.After)
	}

	// Read one item more than fits, to learn whether there is a next page.
	count, bytes, overflowed := 0, 0, false
	roomFor := func(item T) bool {
		overflowed = count == r.Limit || bytes >= cmp.Or(r.Bytes, pageBytes)
		_, size := item.seqAndSize()
		count, bytes = count+1, bytes+size
		return !overflowed
	}
	items, err := listWhile(ctx, s, scan, roomFor, query+c.where()+order+" LIMIT ?", append(c.args, r.Limit+1)...)
	if err != nil || !overflowed {
		return Page[T]{Items: items}, err
	}
	items = items[:len(items)-1]
	next, _ := items[len(items)-1].seqAndSize()
	return Page[T]{Items: items, Next: next}, nil
}
