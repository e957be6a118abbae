-- name: view_tunings
SELECT * FROM tunings WHERE :kernel IS NULL OR kernel = :kernel;

-- name: view_trials
SELECT * FROM trials WHERE :kernel IS NULL OR kernel = :kernel;

-- name: view_metrics
SELECT * FROM metrics WHERE :kernel IS NULL OR kernel = :kernel;

-- name: view_resources
SELECT * FROM resources WHERE :kernel IS NULL OR kernel = :kernel;

-- name: view_revocations
SELECT * FROM revocations WHERE :kernel IS NULL OR kernel = :kernel;

-- name: view_problems
SELECT * FROM problems WHERE :kernel IS NULL OR kernel = :kernel;

-- name: view_convergence
SELECT * FROM convergence WHERE :kernel IS NULL OR kernel = :kernel;
