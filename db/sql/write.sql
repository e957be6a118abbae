-- name: find_run
SELECT id FROM run WHERE uid = :uid;

-- name: find_key
SELECT id FROM tuning_key WHERE device = :device AND kernel = :kernel AND volume = :volume
  AND precision = :precision AND variant = :variant;

-- name: add_key
INSERT INTO tuning_key (device, kernel, volume, precision, variant)
VALUES (:device, :kernel, :volume, :precision, :variant);

-- name: find_space
SELECT id FROM space
WHERE hash = :hash AND searched = :searched AND knobs = :knobs AND points = :points;

-- name: add_space
INSERT INTO space (hash, searched, knobs, points) VALUES (:hash, :searched, :knobs, :points);

-- name: find_config
SELECT id FROM config WHERE params = :params;

-- name: add_config
INSERT INTO config (params) VALUES (:params);

-- name: next_trial
SELECT coalesce(max(id), 0) + 1 FROM trial;

-- name: add_run
INSERT INTO run (
  uid, key_id, space_id, origin, measured_at, source_hash, disturbed, partial, winner_trial,
  default_trial, params, time_us, spread_us, default_time_us, ties, flops, bytes, footprint_bytes,
  arch, driver, compiler, processors, clock_khz, l2_bytes, memory_bytes, copy_gbytes_per_s,
  strategy, budget, seed, evaluated, narrowed, raced, samples, tuning_seconds, metric_names,
  metrics_for_all, stated_gflops, stated_gbytes_per_s)
VALUES (
  :uid, :key_id, :space_id, :origin, :measured_at, :source_hash, :disturbed, :partial,
  :winner_trial, :default_trial, :params, :time_us, :spread_us, :default_time_us, :ties, :flops,
  :bytes, :footprint_bytes, :arch, :driver, :compiler, :processors, :clock_khz, :l2_bytes,
  :memory_bytes, :copy_gbytes_per_s, :strategy, :budget, :seed, :evaluated, :narrowed, :raced,
  :samples, :tuning_seconds, :metric_names, :metrics_for_all, :stated_gflops,
  :stated_gbytes_per_s);

-- name: add_trial
INSERT INTO trial (
  id, run_id, point, config_id, status, detail, time_us, spread_us, samples, block, grid,
  shared_bytes, finalist, tied, compile_us, benchmark_us, extra)
VALUES (
  :id, :run_id, :point, :config_id, :status, :detail, :time_us, :spread_us, :samples, :block,
  :grid, :shared_bytes, :finalist, :tied, :compile_us, :benchmark_us, :extra);

-- name: find_problem
SELECT id FROM problem WHERE description = :description;

-- name: add_problem
INSERT INTO problem (description) VALUES (:description);

-- name: add_run_context
-- A run with nothing to say here gets no row. `raced_again` cannot be NULL. No view reads it, and
-- in format 2 it equals the run's `disturbed`, so a merge loses nothing by leaving it behind.
INSERT INTO run_context (
  run_id, problem_id, space_size, raced_again, note, objective, winner_objective,
  default_objective, winner_source_hash, usage)
SELECT :run_id, :problem_id, :space_size, 0, :note, :objective, :winner_objective,
       :default_objective, :winner_source_hash, :usage
WHERE coalesce(:problem_id, :space_size, :note, :objective, :winner_objective, :default_objective,
               :winner_source_hash, :usage) IS NOT NULL;

-- name: add_trial_context
INSERT INTO trial_context (
  trial_id, source_hash, code_hash, registers, spill_bytes, static_shared_bytes, objective)
VALUES (
  :trial_id, :source_hash, :code_hash, :registers, :spill_bytes, :static_shared_bytes, :objective);

-- name: add_cold_time
INSERT INTO cold_time (trial_id, cold_us) VALUES (:trial_id, :cold_us);

-- name: add_run_timing
INSERT INTO run_timing (run_id, cold_us, default_cold_us, share, with_host, sustained)
VALUES (:run_id, :cold_us, :default_cold_us, :share, :with_host, :sustained);

-- name: add_challenged_run
INSERT INTO challenged_run (run_id) VALUES (:run_id);

-- name: replacements
SELECT count(*) FROM replacement WHERE replaced_uid = :uid;

-- name: add_replacement
INSERT OR IGNORE INTO replacement (run_id, replaced_uid) VALUES (:run_id, :uid);

-- name: checkpoint_space
SELECT space_id FROM run WHERE uid = :uid AND origin = 'checkpoint';

-- name: drop_checkpoint
DELETE FROM run WHERE uid = :uid;

-- name: drop_unused_space
DELETE FROM space WHERE id = :id AND NOT EXISTS (SELECT 1 FROM run WHERE space_id = :id);

-- name: add_metric
INSERT INTO metric (trial_id, name, value) VALUES (:trial_id, :name, :value);

-- name: drop_curve
DELETE FROM curve WHERE run_id = :run_id AND strategy = :strategy;

-- name: add_curve_point
INSERT INTO curve (run_id, strategy, evaluations, fraction, standard_error, seconds, repeats, seed)
VALUES (:run_id, :strategy, :evaluations, :fraction, :standard_error, :seconds, :repeats, :seed);

-- name: prune_trials
WITH runs AS (
  SELECT r.*, k.device FROM tuning_key k JOIN run r ON r.key_id = k.id
  WHERE (k.kernel, k.volume, k.precision, k.variant) = (:kernel, :volume, :precision, :variant))
DELETE FROM trial
WHERE run_id IN (
    SELECT id FROM runs WHERE device = :device AND origin NOT IN ('fault', 'check', 'checkpoint'))
  AND id NOT IN (SELECT default_trial FROM runs WHERE default_trial IS NOT NULL)
  AND config_id NOT IN (SELECT c.id FROM runs JOIN config c USING (params))
  -- An imported run keeps a configuration that each other lacks, or it would count as replaced.
  AND config_id NOT IN (
    SELECT coalesce((SELECT config_id FROM trial WHERE run_id = r.id
                     EXCEPT SELECT config_id FROM trial WHERE run_id = other.id ORDER BY 1), 0)
    FROM runs r JOIN runs other ON other.key_id = r.key_id AND other.id <> r.id
    WHERE r.device = :device AND r.origin IN ('kernel-tuner', 't4'));

-- name: prune_configs
DELETE FROM config WHERE id NOT IN (SELECT config_id FROM trial);
