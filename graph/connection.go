package graph

import "context"

// Connection is one page of a list.
type Connection[T any] struct {
	Nodes []T
	// More reports whether nodes follow this page, and Resumed whether it began at a cursor.
	More, Resumed bool
	// CursorOf and Count run only if a query asks for what they give.
	CursorOf func(node T) string
	Count    func(ctx context.Context) (int, error)
}

// Edge is a node with its place in the list.
type Edge[T any] struct {
	Node   T
	Cursor string
}

// PageInfo tells how to go on from a page.
type PageInfo struct {
	HasNextPage, HasPreviousPage bool
	StartCursor, EndCursor       *string
}

// Edges returns the nodes with their cursors.
func (c *Connection[T]) Edges() []*Edge[T] {
	edges := make([]*Edge[T], len(c.Nodes))
	for i, node := range c.Nodes {
		edges[i] = &Edge[T]{Node: node, Cursor: c.CursorOf(node)}
	}
	return edges
}

// PageInfo returns the page's bounds.
func (c *Connection[T]) PageInfo() *PageInfo {
	info := &PageInfo{HasNextPage: c.More, HasPreviousPage: c.Resumed}
	if len(c.Nodes) > 0 {
		info.StartCursor = new(c.CursorOf(c.Nodes[0]))
		info.EndCursor = new(c.CursorOf(c.Nodes[len(c.Nodes)-1]))
	}
	return info
}

// TotalCount returns the length of the whole list.
func (c *Connection[T]) TotalCount(ctx context.Context) (*int, error) {
	count, err := c.Count(ctx)
	if err != nil {
		return nil, err
	}
	return &count, nil
}
