package keys

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"google.golang.org/protobuf/types/known/timestamppb"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/internal/config"
)

// validName admits nothing that means something in a URL path, a CSV cell or a terminal.
var validName = regexp.MustCompile(`^[\pL\pN][\pL\pM\pN ._@-]*$`)

const longestName = 64

var reservedNames = []string{access.AdminName, access.KeylessName, access.AnonymousName}

func fold(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// keyFrom checks what the proto's own rules cannot, and respells names as the policy has them.
func keyFrom(req *tokensv1.CreateKeyRequest, cfg *config.Config) (*tokensv1.ApiKey, error) {
	now := time.Now()
	key := &tokensv1.ApiKey{
		Name:          strings.TrimSpace(req.GetName()),
		LocalOnly:     req.GetLocalOnly(),
		Rpm:           req.GetRpm(),
		Priority:      req.GetPriority(),
		DailyTokens:   req.DailyTokens,
		MonthlyTokens: req.MonthlyTokens,
		DailyUsd:      req.DailyUsd,
		MonthlyUsd:    req.MonthlyUsd,
		CreateTime:    timestamppb.New(now.Truncate(time.Second)),
	}
	var expiryErr, roleErr, targetsErr, releasedErr error
	key.ExpireTime, expiryErr = expiry(req, now)
	if fold(req.GetRole()) != "" {
		key.Role, roleErr = pick("role", req.GetRole(), []string{access.RoleCaller, access.RoleAdmin})
	}
	key.Targets, targetsErr = pickEach("targets", req.GetTargets(), targetNames(cfg))
	key.AllowCloud, releasedErr = pickEach("allow_cloud", req.GetAllowCloud(), config.Releasable)
	if key.GetLocalOnly() && len(key.GetAllowCloud()) > 0 {
		releasedErr = errors.New("allow_cloud: a local_only key sends nothing to a cloud; set only one of the two")
	}
	return key, errors.Join(checkName(key.GetName()), expiryErr, roleErr, targetsErr, releasedErr)
}

// expiry is not left to the proto's rules, which would load an interpreter for times.
func expiry(req *tokensv1.CreateKeyRequest, now time.Time) (*timestamppb.Timestamp, error) {
	switch ttl, at := req.GetTtl(), req.GetExpireTime(); {
	case ttl != nil && ttl.AsDuration() <= 0:
		return nil, errors.New("ttl: must be longer than 0s")
	case ttl.AsDuration() == math.MaxInt64: // where it stops
		return nil, fmt.Errorf("ttl: %w; leave it out for a key that never expires", config.ErrTooLong)
	case ttl != nil:
		return timestamppb.New(now.Add(ttl.AsDuration())), nil
	case at != nil && (!at.IsValid() || !at.AsTime().After(now)):
		return nil, errors.New("expire_time: must be in the future")
	}
	return req.GetExpireTime(), nil
}

func checkName(name string) error {
	switch {
	case name == "":
		return errors.New("name: is required; say who or what will use the key")
	case utf8.RuneCountInString(name) > longestName || !validName.MatchString(name):
		return errors.New(`name: write up to 64 letters, digits, spaces and "._@-", starting with a letter or digit`)
	case slices.Contains(reservedNames, fold(name)):
		return fmt.Errorf("name: %q is reserved; choose another", name)
	}
	return nil
}

// targetNames lists every spelling of every target.
func targetNames(cfg *config.Config) []string {
	names := cfg.TargetNames()
	for _, p := range cfg.OrderedProviders() {
		for _, m := range p.Models {
			if qualified := p.Name + "/" + m.ID; !slices.Contains(names, qualified) {
				names = append(names, qualified)
			}
		}
	}
	return names
}

// pick finds a value among the valid ones, in any letter case.
func pick(field, value string, valid []string) (string, error) {
	value = strings.TrimSpace(value)
	if slices.Contains(valid, value) {
		return value, nil
	}
	if i := slices.IndexFunc(valid, func(v string) bool { return strings.EqualFold(v, value) }); i >= 0 {
		return valid[i], nil
	}
	value = fmt.Sprintf("%.80s", value)
	return "", fmt.Errorf("%s: %q is not known; %s", field, value, config.Suggest(value, valid))
}

func pickEach(field string, values, valid []string) ([]string, error) {
	var picked []string
	for i, value := range values {
		v, err := pick(fmt.Sprintf("%s[%d]", field, i), value, valid)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(picked, v) {
			picked = append(picked, v)
		}
	}
	return picked, nil
}

func settleRole(asked string, keyless bool) (string, error) {
	switch {
	case !keyless:
		return cmp.Or(asked, access.RoleCaller), nil
	case asked == access.RoleCaller:
		return "", errors.New("role: the first key must be an admin's, because it ends keyless mode " +
			"and only an admin can make more keys; create an admin key, then use it to create this one")
	}
	return access.RoleAdmin, nil
}
