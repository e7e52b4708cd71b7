package usage

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/calendar"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/services/tokens/internal/ledger"
)

// GetUsage implements [tokensv1.UsageServiceServer].
func (s *Service) GetUsage(ctx context.Context, req *tokensv1.GetUsageRequest) (*tokensv1.GetUsageResponse, error) {
	after, err := readToken[group](req.PageToken)
	if err != nil {
		return nil, err
	}
	r, err := s.report(ctx, req, after, pageSize(req.PageSize, 1000, 10_000))
	if err != nil {
		return nil, err
	}
	resp := r.summary()
	rows := r.first()
	for _, row := range rows {
		l := row.Labels
		resp.Rows = append(resp.Rows, &tokensv1.UsageRow{
			Period: s.periodName(r.unit, row.Period), Provider: l[0], Model: l[1], Key: l[2], Intent: l[3], Totals: totals(&row.sums),
		})
	}
	if r.before != nil {
		resp.NextPageToken = writeToken(&rows[len(rows)-1].group)
	}
	if resp.Projection, err = s.project(ctx, r.filter); err != nil {
		return nil, s.failed(ctx, err)
	}
	return resp, nil
}

// longestDay bounds a report by minute, which has no tallies and so reads each attempt.
const longestDay = 25 * time.Hour

type grouped interface {
	filtered
	GetGroupBy() []string
}

// A report is some rows, and the sums of each series over all of them.
type report struct {
	grouping
	window
	filter ledger.Filter
	series map[*ledger.Series]*seriesSums
	latest map[labels]*latestRow
}

type seriesSums struct {
	sums   ledger.Sums
	latest *latestRow
}

// A latestRow saves looking up a row for each of the series that share its labels,
// since the parts of one period mostly come together.
type latestRow struct {
	group
	row *row
}

func (s *Service) report(ctx context.Context, req grouped, after *group, size int) (r *report, err error) {
	r = &report{
		window: window{size: size, after: after, rows: make(map[group]*row)},
		series: make(map[*ledger.Series]*seriesSums), latest: make(map[labels]*latestRow),
	}
	if r.grouping, err = parseGrouping(req.GetGroupBy()); err != nil {
		return nil, err
	}
	if r.filter, err = s.filter(ctx, req); err != nil {
		return nil, err
	}
	if r.unit == calendar.Minute && cmp.Or(r.filter.Until, time.Now()).Sub(r.filter.Since) > longestDay {
		return nil, status.Error(codes.InvalidArgument, "group_by: minute is for a span of up to 25 hours; set since, or group by hour")
	}
	narrow(&r.filter, func(s *ledger.Series) bool { return s.Operation != tokensv1.Operation_OPERATION_NOTIFICATION })
	if err := s.Ledger.Sum(ctx, r.filter, r.unit, r.add); err != nil {
		return nil, s.failed(ctx, err)
	}
	return r, nil
}

func (r *report) add(period int64, s *ledger.Series, sums *ledger.Sums) {
	known := r.series[s]
	if known == nil {
		g := group{period, r.labels(s)}
		if r.latest[g.Labels] == nil {
			r.latest[g.Labels] = &latestRow{g, r.row(g)}
		}
		known = &seriesSums{latest: r.latest[g.Labels]}
		r.series[s] = known
	}
	known.sums.Add(sums)
	latest := known.latest
	if latest.Period != period {
		latest.Period = period
		latest.row = r.row(latest.group)
	}
	if latest.row != nil {
		latest.row.sums.Add(sums)
	}
}

func (r *report) summary() *tokensv1.GetUsageResponse {
	var all ledger.Sums
	top, unpriced := make(map[string]bool), make(map[string]bool)
	for s, known := range r.series {
		all.Add(&known.sums)
		if model := s.Charge.GetTopModel(); model != "" {
			top[model] = true
		}
		if known.sums[ledger.Unpriced] > 0 {
			unpriced[s.Provider+"/"+s.Model] = true
		}
	}
	return &tokensv1.GetUsageResponse{
		Totals: totals(&all), TopModels: slices.Sorted(maps.Keys(top)), UnpricedModels: slices.Sorted(maps.Keys(unpriced)),
	}
}

func (s *Service) periodName(unit calendar.Unit, start int64) string {
	return unit.Of(time.Unix(start, 0).In(s.Zone)).String()
}

func totals(s *ledger.Sums) *tokensv1.Totals {
	return &tokensv1.Totals{
		Requests: s[ledger.Attempts], Failed: s[ledger.Failed], Estimated: s[ledger.Estimated],
		Unpriced: s[ledger.Unpriced], Local: s[ledger.Local],
		InputTokens: s[ledger.Input], OutputTokens: s[ledger.Output], ReasoningTokens: s[ledger.Reasoning],
		CachedTokens: s[ledger.Cached], CacheWriteTokens: s[ledger.CacheWrite], CacheWriteHourTokens: s[ledger.CacheWriteHour],
		CostNanoUsd: s[ledger.Cost], CostUsd: dollars(s[ledger.Cost]), SavingUsd: dollars(s[ledger.Saving]),
		ByComplexity: slices.Clone(s[ledger.Complexity1:][:ledger.Complexities]),
	}
}

func dollars(nano int64) float64 { return float64(nano) / config.NanoPerUSD }

// project takes at least an hour to have passed, so that a month's first call does
// not project a fortune.
func (s *Service) project(ctx context.Context, f ledger.Filter) (*tokensv1.Projection, error) {
	now := time.Now().In(s.Zone)
	month := calendar.Month.Of(now)
	f.Since, f.Until = month.Start, month.End
	var soFar ledger.Sums
	err := s.Ledger.Sum(ctx, f, 0, func(_ int64, _ *ledger.Series, sums *ledger.Sums) { soFar.Add(sums) })
	scale := float64(month.End.Sub(month.Start)) / float64(max(now.Sub(month.Start), time.Hour))
	cost, tokens := dollars(soFar[ledger.Cost]), soFar[ledger.Input]+soFar[ledger.Output]
	return &tokensv1.Projection{
		Month: month.String(), CostUsdSoFar: cost, CostUsd: cost * scale, TokensSoFar: tokens, Tokens: int64(float64(tokens) * scale),
	}, err
}
