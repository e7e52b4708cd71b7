package usage

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/services/tokens/internal/ledger"
)

type destination struct {
	host, provider, model string
	operation             tokensv1.Operation
	releases              string
}

func (d destination) compare(other destination) int {
	return cmp.Or(cmp.Compare(d.host, other.host), cmp.Compare(d.provider, other.provider), cmp.Compare(d.model, other.model),
		cmp.Compare(d.operation, other.operation), cmp.Compare(d.releases, other.releases))
}

// GetEgress implements [tokensv1.UsageServiceServer]. The guard admits only admins.
func (s *Service) GetEgress(ctx context.Context, req *tokensv1.GetEgressRequest) (*tokensv1.GetEgressResponse, error) {
	filter, err := s.span(req)
	if err != nil {
		return nil, err
	}
	bySeries := make(map[*ledger.Series]*ledger.Sums)
	err = s.Ledger.Sum(ctx, filter, 0, func(_ int64, series *ledger.Series, sums *ledger.Sums) {
		if bySeries[series] == nil {
			bySeries[series] = new(ledger.Sums)
		}
		bySeries[series].Add(sums)
	})
	if err != nil {
		return nil, s.failed(ctx, err)
	}
	resp := new(tokensv1.GetEgressResponse)
	rows := make(map[destination]*tokensv1.EgressRow)
	for series, sums := range bySeries {
		if series.Local {
			resp.KeptLocal += sums[ledger.Attempts]
			continue
		}
		releases := slices.Sorted(slices.Values(series.AllowCloud))
		d := destination{series.Host, series.Provider, series.Model, series.Operation, strings.Join(releases, ",")}
		if rows[d] == nil {
			rows[d] = &tokensv1.EgressRow{Host: d.host, Provider: d.provider, Model: d.model, Operation: d.operation, AllowCloud: releases}
		}
		rows[d].Sent += sums[ledger.Attempts]
		rows[d].InputTokens += sums[ledger.Input]
		rows[d].SensitiveSent += sums[ledger.SensitiveSent]
	}
	for _, d := range slices.SortedFunc(maps.Keys(rows), destination.compare) {
		row := rows[d]
		resp.Rows = append(resp.Rows, row)
		resp.Sent += row.Sent
		resp.SensitiveSent += row.SensitiveSent
		if len(row.AllowCloud) > 0 {
			resp.Released += row.Sent
		}
	}
	return resp, nil
}
