package usage

import (
	"bytes"
	"context"
	"encoding/csv"
	"math/big"
	"strconv"
	"strings"

	"google.golang.org/genproto/googleapis/api/httpbody"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/services/tokens/internal/ledger"
)

const maxExport = 100_000

// columns follow the names that were grouped by, and are spelled as in Totals.
var columns = []struct {
	name    string
	measure ledger.Measure
}{
	{"requests", ledger.Attempts}, {"input_tokens", ledger.Input}, {"output_tokens", ledger.Output},
	{"cost_usd", ledger.Cost}, {"saving_usd", ledger.Saving},
	{"failed", ledger.Failed}, {"estimated", ledger.Estimated}, {"unpriced", ledger.Unpriced}, {"local", ledger.Local},
	{"cached_tokens", ledger.Cached}, {"cache_write_tokens", ledger.CacheWrite},
	{"cache_write_hour_tokens", ledger.CacheWriteHour}, {"reasoning_tokens", ledger.Reasoning},
}

// ExportUsage implements [tokensv1.UsageServiceServer].
func (s *Service) ExportUsage(ctx context.Context, req *tokensv1.ExportUsageRequest) (*httpbody.HttpBody, error) {
	r, err := s.report(ctx, req, nil, maxExport)
	if err != nil {
		return nil, err
	}
	rows := r.first()
	if r.before != nil {
		return nil, status.Errorf(codes.OutOfRange, "the report has more than %d rows; narrow since and until, or group by less", maxExport)
	}
	header := r.names("period", labelNames)
	for _, c := range columns {
		header = append(header, c.name)
	}
	// The writer fails only if the buffer does.
	var text bytes.Buffer
	out := csv.NewWriter(&text)
	_ = out.Write(header)
	for _, row := range rows {
		record := r.names(s.periodName(r.unit, row.Period), row.Labels)
		for _, c := range columns {
			record = append(record, number(c.measure, row.sums[c.measure]))
		}
		_ = out.Write(record)
	}
	out.Flush()
	return &httpbody.HttpBody{ContentType: "text/csv; charset=utf-8", Data: text.Bytes()}, nil
}

// names returns the cells that were grouped by.
func (g grouping) names(period string, l labels) (cells []string) {
	if g.unit != 0 {
		cells = append(cells, period)
	}
	for i, name := range l {
		if g.by[i] {
			cells = append(cells, inert(name))
		}
	}
	return cells
}

// inert keeps a spreadsheet from running a name as a formula.
func inert(name string) string {
	if strings.IndexAny(strings.TrimLeft(name, " "), "=+-@\t\r\n") == 0 {
		return "'" + name
	}
	return name
}

func number(m ledger.Measure, n int64) string {
	if m == ledger.Cost || m == ledger.Saving {
		return big.NewRat(n, config.NanoPerUSD).FloatString(9)
	}
	return strconv.FormatInt(n, 10)
}
