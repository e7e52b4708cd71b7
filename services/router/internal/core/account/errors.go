package account

import (
	"errors"
	"fmt"
	"strconv"
	"time"
)

// The causes of a [*BudgetError].
var (
	// ErrSpent lasts until the budget resets.
	ErrSpent = errors.New("has too little left for this request")
	// ErrBusy passes when the calls in flight end.
	ErrBusy = errors.New("is reserved by calls in flight; try again shortly")
	// ErrUnpriced lasts until the policy changes.
	ErrUnpriced = errors.New("cannot pay for a model that has no price; set its price in the configuration")
	// ErrUnreachable passes when the tokens service is back.
	ErrUnreachable = errors.New("cannot be checked, because the tokens service is not reachable")
)

// ErrDisk means that a paid call was not made, because it could not have been recorded.
var ErrDisk = errors.New("paid calls are stopped, because the router cannot write usage to its disk")

var errClosed = errors.New("the router is shutting down")

// A Budget is one limit, as it stood at some moment.
type Budget struct {
	// Scope is "provider" or "key".
	Scope string
	Name  string
	// Period is "day" or "month".
	Period string
	// Unit is "tokens" or "usd", and is that of Limit and Spent.
	Unit         string
	Limit, Spent float64
	Resets       time.Time
}

// String names the budget, as in: the daily budget of provider "claude" (50000 tokens).
func (b Budget) String() string {
	often := map[string]string{"day": "daily", "month": "monthly"}[b.Period]
	return fmt.Sprintf("the %s budget of %s %q (%s)", often, b.Scope, b.Name, b.amount(b.Limit))
}

func (b Budget) amount(n float64) string {
	if b.Unit == "usd" {
		return "$" + strconv.FormatFloat(n, 'f', -1, 64)
	}
	return strconv.FormatFloat(n, 'f', 0, 64) + " tokens"
}

// A BudgetError says which budget turned a call away. Its text is fit for the caller.
type BudgetError struct {
	Budget
	// Cause is ErrSpent, ErrBusy, ErrUnpriced or ErrUnreachable.
	Cause error
}

func (e *BudgetError) Error() string {
	if errors.Is(e.Cause, ErrSpent) {
		return fmt.Sprintf("%v %v; it resets at %s", e.Budget, e.Cause, e.Resets.Format(time.RFC3339))
	}
	return fmt.Sprintf("%v %v", e.Budget, e.Cause)
}

func (e *BudgetError) Unwrap() error { return e.Cause }

// A Notice says that a budget has reached a mark.
type Notice struct {
	Budget
	// Percent is 70 or 100.
	Percent int
}

// String words the notice for on-call.
func (n Notice) String() string {
	return fmt.Sprintf("Signalbox: %v has reached %d%%, with %s used. It resets at %s.",
		n.Budget, n.Percent, n.amount(n.Spent), n.Resets.Format(time.RFC3339))
}
