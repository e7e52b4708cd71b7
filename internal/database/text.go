package database

import (
	"context"
	"database/sql/driver"
	"encoding/hex"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/stdlib"
)

// PostgreSQL refuses a NUL or broken UTF-8 in text, and pasted logs have both. So such
// a byte is stored as the mark and two hex digits, and any string comes back as it went.
const mark = "\x01"

func escape(s string) string {
	if !strings.Contains(s, "\x00") && !strings.Contains(s, mark) && utf8.ValidString(s) {
		return s
	}
	out := make([]byte, 0, len(s)+16)
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		if r <= 1 || r == utf8.RuneError && size == 1 {
			out = hex.AppendEncode(append(out, mark...), []byte{s[0]})
		} else {
			out = append(out, s[:size]...)
		}
		s = s[size:]
	}
	return string(out)
}

func unescape(s string) string {
	var out []byte
	for {
		before, after, found := strings.Cut(s, mark)
		if !found || len(after) < 2 {
			return string(out) + s
		}
		out, _ = hex.AppendDecode(append(out, before...), []byte(after[:2])) // escape wrote the digits
		s = after[2:]
	}
}

// anyText is a connector whose connections take every value that SQLite does.
type anyText struct{ driver.Connector }

func (c anyText) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return textConn{conn.(*stdlib.Conn)}, nil
}

type textConn struct{ *stdlib.Conn }

func (textConn) CheckNamedValue(arg *driver.NamedValue) (err error) {
	arg.Value, err = driver.DefaultParameterConverter.ConvertValue(arg.Value)
	if s, ok := arg.Value.(string); ok {
		arg.Value = escape(s)
	}
	return err
}

func (c textConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	rows, err := c.Conn.QueryContext(ctx, query, args)
	return textRows{rows}, err
}

// PrepareContext leaves the preparing to the driver, which keeps every statement it runs.
func (c textConn) PrepareContext(_ context.Context, query string) (driver.Stmt, error) {
	return textStmt{conn: c, query: query}, nil
}

type textStmt struct {
	driver.Stmt // for its methods without a context, which are never called
	conn        textConn
	query       string
}

func (textStmt) Close() error  { return nil }
func (textStmt) NumInput() int { return -1 }

func (s textStmt) ExecContext(ctx context.Context, args []driver.NamedValue) (driver.Result, error) {
	return s.conn.ExecContext(ctx, s.query, args)
}

func (s textStmt) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	return s.conn.QueryContext(ctx, s.query, args)
}

type textRows struct{ driver.Rows }

func (r textRows) Next(values []driver.Value) error {
	if err := r.Rows.Next(values); err != nil {
		return err
	}
	for i, value := range values {
		if s, ok := value.(string); ok {
			values[i] = unescape(s)
		}
	}
	return nil
}
