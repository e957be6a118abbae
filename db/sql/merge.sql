-- name: all_runs
SELECT id, uid, ties FROM run ORDER BY id;

-- name: set_ties
UPDATE run SET ties = :ties WHERE uid = :uid;

-- name: has_curve
SELECT count(*) FROM curve WHERE run_id = :run_id AND strategy = :strategy;

-- name: run_points
SELECT point FROM trial WHERE run_id = :run_id ORDER BY point;

-- name: drop_rewritten_trials
DELETE FROM trial WHERE run_id = :run_id AND id < :first
  AND point IN (SELECT point FROM trial WHERE run_id = :run_id AND id >= :first);

-- name: set_chosen_trials
UPDATE run SET winner_trial = coalesce(:winner, winner_trial),
               default_trial = coalesce(:default, default_trial)
WHERE id = :run_id;
