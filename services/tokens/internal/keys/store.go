package keys

import (
	"context"
	"database/sql"
	"embed"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/types/known/timestamppb"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/internal/database"
)

//go:embed migrations
var migrations embed.FS

// Schema is this package's table.
var Schema = database.Schema{Name: "keys", Migrations: migrations}

// A state is the keys at one revision. It never changes.
type state struct {
	// revision orders the states of one store, and version tells apart those of any two.
	revision int64
	version  string
	// all is stored, and SIGNALBOX_ADMIN_KEY.
	stored, all []*tokensv1.HashedKey
	snapshot    *access.Snapshot
	replaced    chan struct{}
}

// readRevision counts the changes ever made: a key is only created, then revoked.
func readRevision(ctx context.Context, tx *sql.Tx) (revision int64, err error) {
	err = tx.QueryRowContext(ctx, `SELECT count(*) + count(revoked_at) FROM api_keys`).Scan(&revision)
	return revision, err
}

func readState(ctx context.Context, tx *sql.Tx, adminKey string) (st *state, err error) {
	st = &state{replaced: make(chan struct{})}
	if st.revision, err = readRevision(ctx, tx); err != nil {
		return nil, err
	}
	err = database.Each(ctx, tx, func(rows *sql.Rows) error {
		h, err := scanKey(rows)
		st.stored = append(st.stored, h)
		return err
	}, `SELECT secret_hash, settings, revoked_at FROM api_keys ORDER BY folded_name`)
	if err != nil {
		return nil, err
	}
	st.all = st.stored
	if adminKey != "" {
		hash := access.HashOf(adminKey)
		admin := &tokensv1.ApiKey{Name: access.AdminName, Role: access.RoleAdmin}
		st.all = append(slices.Clip(st.stored), &tokensv1.HashedKey{Hash: hash[:], Key: admin})
	}
	st.version = versionOf(st.all)
	st.snapshot, err = access.SnapshotOf(st.all)
	return st, err
}

func versionOf(keys []*tokensv1.HashedKey) string {
	var summary []byte
	for _, h := range keys {
		summary = fmt.Append(append(summary, h.GetHash()...), h.GetKey().GetRevokeTime() != nil)
	}
	hash := access.HashOf(string(summary))
	return hex.EncodeToString(hash[:16])
}

func scanKey(rows *sql.Rows) (*tokensv1.HashedKey, error) {
	var hexHash, settings string
	var revokedAt sql.NullInt64
	if err := rows.Scan(&hexHash, &settings, &revokedAt); err != nil {
		return nil, err
	}
	key := new(tokensv1.ApiKey)
	hash, err := hex.DecodeString(hexHash)
	err = errors.Join(err, protojson.Unmarshal([]byte(settings), key))
	if revokedAt.Valid {
		key.RevokeTime = &timestamppb.Timestamp{Seconds: revokedAt.Int64}
	}
	return &tokensv1.HashedKey{Hash: hash, Key: key}, err
}

func insert(ctx context.Context, tx *sql.Tx, key *tokensv1.ApiKey, hash access.Hash) error {
	settings, err := protojson.MarshalOptions{UseProtoNames: true}.Marshal(key)
	if err != nil {
		return err
	}
	added, err := database.Change(ctx, tx,
		`INSERT INTO api_keys (folded_name, secret_hash, settings) VALUES ($1, $2, $3) ON CONFLICT (folded_name) DO NOTHING`,
		fold(key.GetName()), hex.EncodeToString(hash[:]), string(settings))
	if err != nil || added > 0 {
		return err
	}
	return status.Errorf(codes.AlreadyExists,
		"name: %q is taken; the ledger records names, so not even a revoked key's is used again", key.GetName())
}

func revoke(ctx context.Context, tx *sql.Tx, foldedName string) error {
	_, err := tx.ExecContext(ctx,
		`UPDATE api_keys SET revoked_at = $1 WHERE folded_name = $2 AND revoked_at IS NULL`, time.Now().Unix(), foldedName)
	return err
}
