package notify

import (
	"fmt"

	"github.com/signalbox-router/signalbox/internal/background"
)

const (
	// backlog is how many messages wait in memory for one channel.
	backlog = 256
	// mostFailures ends the tries at such a message.
	mostFailures = 8
)

// Notify posts a notice that quotes nobody.
func (n *Notifier) Notify(text string) { n.Post(Message{Text: text}) }

// Post queues a message in memory. When a queue is full, its channel is later told how many it missed.
func (n *Notifier) Post(m Message) {
	n.logNotice(&m)
	for _, l := range n.lanesFor(&m) {
		select {
		case l.queue <- m:
		default:
			l.dropped.Add(1)
		}
	}
}

func (n *Notifier) serveQueue(l *lane) {
	for {
		select {
		case m := <-l.queue:
			n.deliver(l, m)
		case <-n.closing.Done():
			for len(l.queue) > 0 && n.cutOff.Err() == nil {
				n.deliver(l, <-l.queue)
			}
			return
		}
	}
}

func (n *Notifier) deliver(l *lane, m Message) {
	if missed := l.dropped.Swap(0); missed > 0 {
		m.Text += fmt.Sprintf(" (%d later notices did not fit the queue; the router's log has them.)", missed)
	}
	for p := (&parcel{Message: m}); ; {
		done, err := n.sendPart(n.cutOff, l, p)
		if done {
			return
		} else if err == nil {
			continue
		}
		failures := p.tries - p.partsSent
		if pause, again := pauseAfter(err, failures); !again || failures == mostFailures || !background.Pause(n.cutOff, pause, nil) {
			n.Log.Error("a notice could not be delivered", "channel", l.id, "error", err)
			return
		}
	}
}
