-- name: all_runs
SELECT id, uid, ties FROM run ORDER BY id;

-- name: set_ties
UPDATE run SET ties = :ties WHERE uid = :uid;

-- name: has_curve
SELECT count(*) FROM curve WHERE run_id = :run_id AND strategy = :strategy;
