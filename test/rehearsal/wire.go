package rehearsal

import (
	"net"
	"sync/atomic"
)

// listener lets the front's faults reach below HTTP.
type listener struct {
	net.Listener
	front *Front
}

func (l listener) Accept() (net.Conn, error) {
	for {
		raw, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		c := &conn{Conn: raw}
		l.front.mu.Lock()
		l.front.conns = append(l.front.conns, c)
		dead := l.front.Dead.Load() || l.front.Alternate.Load() && len(l.front.conns)%2 == 0
		l.front.mu.Unlock()
		if !dead {
			return c, nil
		}
		_ = raw.Close()
	}
}

// A conn can be made to swallow everything in both directions, and never close.
type conn struct {
	net.Conn
	silent atomic.Bool
}

func (c *conn) Read(p []byte) (int, error) {
	for {
		if n, err := c.Conn.Read(p); err != nil || !c.silent.Load() {
			return n, err
		}
	}
}

func (c *conn) Write(p []byte) (int, error) {
	if c.silent.Load() {
		return len(p), nil
	}
	return c.Conn.Write(p)
}

func (f *Front) eachConn(do func(*conn)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, c := range f.conns {
		do(c)
	}
}

// Cut closes the open connections.
func (f *Front) Cut() { f.eachConn(func(c *conn) { _ = c.Close() }) }

// Silence makes the open connections go silent without closing. New ones work.
func (f *Front) Silence() { f.eachConn(func(c *conn) { c.silent.Store(true) }) }
