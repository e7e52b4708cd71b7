package database

import (
	"context"
	"database/sql/driver"
	"errors"
)

// mostPrepared is how many statements a connection keeps before it starts afresh.
const mostPrepared = 64

// preparing is a connector whose connections keep their statements, as PostgreSQL's driver
// does by itself. SQLite takes longer to parse a statement than to run it.
type preparing struct {
	driver.Connector
	// brief statements are not interrupted: to watch a context takes a goroutine for each.
	// The next statement is still refused once the context has ended.
	brief bool
}

// A sqliteConn is as much of the driver's connection as database/sql uses.
type sqliteConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.SessionResetter
	driver.Validator
}

type statement interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

func (p preparing) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := p.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return &preparingConn{conn.(sqliteConn), p.brief, make(map[string]statement)}, nil
}

type preparingConn struct {
	sqliteConn
	brief bool
	// idle lacks a statement while its rows are being read.
	idle map[string]statement
}

func (c *preparingConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	s, err := c.take(ctx, query)
	if err != nil {
		return nil, err
	}
	defer c.keep(query, s)
	return s.ExecContext(c.watched(ctx), args)
}

func (c *preparingConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	s, err := c.take(ctx, query)
	if err != nil {
		return nil, err
	}
	rows, err := s.QueryContext(c.watched(ctx), args)
	if err != nil {
		c.keep(query, s)
		return nil, err
	}
	return &preparedRows{rows, c, query, s}, nil
}

func (c *preparingConn) watched(ctx context.Context) context.Context {
	if c.brief {
		return context.Background()
	}
	return ctx
}

func (c *preparingConn) take(ctx context.Context, query string) (statement, error) {
	if s, ok := c.idle[query]; ok {
		delete(c.idle, query)
		return s, nil
	}
	s, err := c.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	return s.(statement), nil
}

func (c *preparingConn) keep(query string, s statement) {
	if _, twin := c.idle[query]; twin || len(c.idle) == mostPrepared {
		_ = c.forget() // a statement's fault has been reported by its run
	}
	c.idle[query] = s
}

func (c *preparingConn) forget() (err error) {
	for _, s := range c.idle {
		err = errors.Join(err, s.Close())
	}
	clear(c.idle)
	return err
}

func (c *preparingConn) Close() error { return errors.Join(c.forget(), c.sqliteConn.Close()) }

type preparedRows struct {
	driver.Rows
	conn      *preparingConn
	query     string
	statement statement
}

func (r *preparedRows) Close() error {
	defer r.conn.keep(r.query, r.statement)
	return r.Rows.Close()
}
