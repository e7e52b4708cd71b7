package ledger

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/services/tokens/internal/ledger/ledgertest"
)

// sumsOf is what an attempt adds, worked out from the generated type.
func sumsOf(a *tokensv1.Attempt) Sums {
	t, c := a.Tokens, a.Charge
	sensitive := a.Facts.GetLocalOnly() ||
		slices.ContainsFunc(a.Facts.GetPrivacyFindings(), func(f *routerv1.PrivacyFinding) bool { return !f.Released })
	permitted := a.Operation == tokensv1.Operation_OPERATION_NOTIFICATION && slices.Contains(a.AllowCloud, "allow_local_only")
	sums := Sums{
		Attempts: 1, Input: t.GetInput(), Output: t.GetOutput(), Cached: t.GetCached(), CacheWrite: t.GetCacheWrite(),
		CacheWriteHour: t.GetCacheWriteHour(), Reasoning: t.GetReasoning(), Cost: c.GetCostNanoUsd(), Saving: c.GetSavingNanoUsd(),
		Local: count(a.Local), Estimated: count(a.Estimated), Unpriced: count(c.GetUnpriced()),
		Failed:        count(a.Outcome >= tokensv1.Outcome_OUTCOME_FAILED),
		SensitiveSent: count(sensitive && !permitted && !a.Local),
	}
	if score := a.Facts.GetScore(); score > 0 {
		sums[Complexity1+Measure(score-1)] = 1
	}
	return sums
}

func TestEntryAgreesWithTheGeneratedDecoder(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	var e Entry
	for range 2000 {
		at := time.Unix(0, r.Int64N(2e18))
		a := ledgertest.Varied(r, at, 3)
		// A later router may send fields that this program does not know.
		data := protowire.AppendFixed64(protowire.AppendTag(ledgertest.Marshal(t, a)[0], 99, protowire.Fixed64Type), 7)
		if err := e.Read(data); err != nil {
			t.Fatal(err)
		}
		if e.Sums != sumsOf(a) || e.time != at.UnixNano() || string(e.requestID) != a.RequestId ||
			string(e.Provider) != a.Provider || string(e.Key) != a.Key ||
			string(e.Day) != a.Charge.GetDay() || e.Free != a.Charge.GetFree() || e.QuotaTokens != a.Charge.GetQuotaTokens() {
			t.Fatalf("read %+v from %v", e, a)
		}
		want := &Series{
			Key: a.Key, Operation: a.Operation, Provider: a.Provider, Model: a.Model, Host: a.Host, Local: a.Local, AllowCloud: a.AllowCloud,
		}
		if a.Facts != nil {
			want.Facts = &tokensv1.Facts{Intent: a.Facts.Intent}
		}
		if a.Charge != nil {
			want.Charge = &tokensv1.Charge{TopModel: a.Charge.TopModel}
		}
		if got := new(Series); proto.Unmarshal(e.series, got) != nil || !proto.Equal(got, want) {
			t.Fatalf("series = %v, want %v", got, want)
		}
	}
}

func TestDamagedAttemptsAreRefused(t *testing.T) {
	whole := ledgertest.Marshal(t, ledgertest.Attempt(rand.New(rand.NewPCG(1, 1)), time.Now(), 1))[0]
	for name, data := range map[string][]byte{
		"empty":        nil,
		"cut short":    whole[:len(whole)-1],
		"invalid text": append(slices.Clone(whole), byte(tagKey), 1, 0xff),
		"year 9999":    ledgertest.Marshal(t, &tokensv1.Attempt{Time: &timestamppb.Timestamp{Seconds: 253402300799}})[0],
	} {
		if new(Entry).Read(data) == nil {
			t.Errorf("%s: was accepted", name)
		}
	}
}

// A series that cannot be decoded would break every later query.
func FuzzEntry(f *testing.F) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 8 {
		f.Add(ledgertest.Marshal(f, ledgertest.Varied(r, time.Unix(18e8, 0), 3))[0])
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		_ = eachSeries(data, func([]byte, *Sums) {})
		_ = eachAttempt(data, func([]byte, *Entry) {})
		var e Entry
		if e.Read(data) != nil {
			return
		}
		if err := proto.Unmarshal(e.series, new(Series)); err != nil {
			t.Fatal(err)
		}
		stored := make(tally)
		stored.add(e.series, &e.Sums)
		got := make(tally)
		err := expand(stored.pack(), func(plain []byte) error { return eachSeries(plain, got.add) })
		if err != nil || *got[string(e.series)] != e.Sums {
			t.Fatalf("the tally came back as %v, %v; want %v", got, err, e.Sums)
		}
	})
}
