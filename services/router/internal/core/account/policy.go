package account

import "github.com/signalbox-router/signalbox/internal/config"

// A Book is one router's accounts, as one policy sees them. It is safe for concurrent use.
type Book struct {
	*accounts
	cfg     *config.Config
	top     *config.Model // what the saving is measured against, or nil
	topName string
}

// Under returns the same accounts under another policy. Closing either closes both.
func (b *Book) Under(cfg *config.Config) *Book {
	next := &Book{accounts: b.accounts, cfg: cfg}
	if top := topModel(cfg); top != nil && top.Price != nil {
		next.top, next.topName = top, cfg.Spelling(top)
	}
	return next
}
