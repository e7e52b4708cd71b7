package capacity

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"
)

const (
	// UploadTime is how long a whole request may take to arrive.
	UploadTime = 2 * time.Minute
	// StallTime is how long a caller may send, or read, nothing while it holds memory.
	StallTime = 30 * time.Second

	firstRead = 4 << 10
	// writeStep is how much a caller must read in each StallTime.
	writeStep = 256 << 10
)

// ReadBody reads a request's body into an empty buffer, which may be nil, and claims the
// memory. The error is a [*Refusal], or else the caller's fault.
func (c *Claim) ReadBody(w http.ResponseWriter, r *http.Request, buf []byte) ([]byte, error) {
	if r.ContentLength > MaxBody {
		return buf, errTooLarge
	}
	buf, err := c.read(w, r, buf)
	if refusal, ok := err.(*Refusal); ok && refusal != errTooLarge { //nolint:errorlint // it is not wrapped
		// A client that is cut off while it sends would see that, and not the answer.
		c.Release()
		_, _ = io.CopyN(io.Discard, r.Body, MaxBody)
		return nil, err
	}
	return buf, err
}

func (c *Claim) read(w http.ResponseWriter, r *http.Request, buf []byte) ([]byte, error) {
	most := MaxBody + 1 // the one more is room to find the end
	if r.ContentLength >= 0 {
		most = int(r.ContentLength) + 1
	}
	var end time.Time
	for reads, claimed := 0, 0; ; reads++ {
		if len(buf) == cap(buf) {
			size := min(max(4*len(buf), firstRead), most)
			if refusal := c.Take(size - claimed); refusal != nil {
				return nil, refusal
			}
			buf, claimed = append(make([]byte, 0, size), buf...), size
		}
		if reads >= 2 { // the usual body has come by now, and is spared the cost
			now := time.Now()
			if end.IsZero() {
				end = now.Add(UploadTime)
			}
			_ = http.NewResponseController(w).SetReadDeadline(now.Add(min(StallTime, end.Sub(now))))
		}
		n, err := r.Body.Read(buf[len(buf):cap(buf)])
		buf = buf[:len(buf)+n]
		if refusal := c.Take(len(buf) - claimed); refusal != nil {
			return nil, refusal
		}
		switch claimed = max(claimed, len(buf)); {
		case len(buf) >= most:
			return nil, errTooLarge
		case errors.Is(err, io.EOF):
			return buf, nil
		case err != nil:
			return buf, fmt.Errorf("the body did not arrive whole: %w", err)
		}
	}
}

// Impatient is a writer that cuts off a caller who has stopped reading.
type Impatient struct{ http.ResponseWriter }

func (w Impatient) Write(data []byte) (written int, err error) {
	for err == nil && written < len(data) {
		err = w.within(func() error {
			n, err := w.ResponseWriter.Write(data[written:min(written+writeStep, len(data))])
			written += n
			return err
		})
	}
	return written, err
}

// FlushError is what [http.ResponseController.Flush] calls.
func (w Impatient) FlushError() error {
	return w.within(http.NewResponseController(w.ResponseWriter).Flush)
}

func (w Impatient) within(write func() error) error {
	control := http.NewResponseController(w.ResponseWriter)
	_ = control.SetWriteDeadline(time.Now().Add(StallTime))
	// HTTP/2 would end the stream at the deadline, even with nothing to write.
	defer func() { _ = control.SetWriteDeadline(time.Time{}) }()
	return write()
}
