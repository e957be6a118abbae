-- name: tunings
SELECT t.*, x.winner_objective, x.default_objective / x.winner_objective AS objective_gain
FROM tunings t LEFT JOIN run_context x ON x.run_id = t.run_id;

-- name: run
SELECT r.*, k.device, k.kernel, k.volume, k.precision, k.variant, s.searched, s.knobs, s.points,
       x.space_size, x.note, x.objective, x.usage, p.description, m.with_host, m.sustained,
       r.id IN challenged_run AS challenged
FROM run r JOIN tuning_key k ON k.id = r.key_id JOIN space s ON s.id = r.space_id
LEFT JOIN run_context x ON x.run_id = r.id LEFT JOIN problem p ON p.id = x.problem_id
LEFT JOIN run_timing m ON m.run_id = r.id
WHERE r.id = :run_id;

-- name: other_parts
SELECT other.id FROM run r JOIN run other ON other.key_id = r.key_id AND other.id <> r.id
WHERE r.id = :run_id AND r.origin IN ('kernel-tuner', 't4')
  AND other.origin IN ('kernel-tuner', 't4')
ORDER BY other.measured_at DESC, other.uid;

-- name: run_replaces
SELECT replaced_uid AS word FROM replacement WHERE run_id = :run_id;

-- name: run_trials
SELECT t.*, x.*, cold.cold_us, (SELECT params FROM config WHERE id = t.config_id
                                AND t.point >= :searched) AS extra_params
FROM trial t LEFT JOIN trial_context x ON x.trial_id = t.id
LEFT JOIN cold_time cold ON cold.trial_id = t.id
WHERE t.run_id = :run_id ORDER BY t.id;

-- name: run_metrics
SELECT m.* FROM trial t JOIN metric m ON m.trial_id = t.id WHERE t.run_id = :run_id ORDER BY t.id;

-- name: standing_runs
SELECT r.id, r.params FROM tuning_key k JOIN standing_run r ON r.key_id = k.id
WHERE (k.device, k.kernel, k.volume, k.precision, k.variant)
      = (:device, :kernel, :volume, :precision, :variant)
  AND r.source_hash = :source_hash AND r.origin = 'measured'
ORDER BY r.doubtful, r.replaced, r.share, r.partial, r.measured_at DESC, r.uid;

-- name: has_later_source
SELECT r.source_hash <> :source_hash FROM tuning_key k JOIN standing_run r ON r.key_id = k.id
WHERE (k.device, k.kernel, k.volume, k.precision, k.variant)
      = (:device, :kernel, :volume, :precision, :variant)
  AND r.origin = 'measured'
ORDER BY r.measured_at DESC, r.source_hash LIMIT 1;

-- name: checkpoints
SELECT r.id FROM tuning_key k JOIN run r ON r.key_id = k.id
WHERE (k.device, k.kernel, k.volume, k.precision, k.variant)
      = (:device, :kernel, :volume, :precision, :variant)
  AND r.source_hash = :source_hash AND r.origin = 'checkpoint'
ORDER BY r.measured_at DESC, r.uid;

-- name: known_winners
SELECT variant, params, own FROM (
  SELECT k.variant, r.params, r.measured_at, r.share IS NOT NULL AND NOT r.replaced AS rivals,
         (k.device, k.variant) = (:device, :variant) AS own,
         row_number() OVER (
           PARTITION BY k.id, r.source_hash
           ORDER BY r.doubtful, r.replaced, r.share, r.partial, r.measured_at DESC, r.uid) AS place
  FROM tuning_key k JOIN standing_run r ON r.key_id = k.id
  WHERE (k.kernel, k.volume, k.precision) = (:kernel, :volume, :precision)
    AND r.origin = 'measured')
WHERE place = 1 OR (own AND rivals)
ORDER BY own DESC, measured_at DESC, params;

-- name: verdicts
SELECT k.device, k.kernel, k.volume, k.precision, k.variant, r.source_hash, r.params, r.arch,
       r.processors, r.winner_source_hash, r.partial, r.evaluated, r.origin, 'ok', p.description,
       whole.strategy, whole.time_us, r.uid,
       p.id IS NOT NULL AND EXISTS (
         SELECT 1 FROM trial WHERE run_id = r.id AND status NOT IN ('ok', 'compile_failed')),
       r.id IN challenged_run
FROM standing_run r JOIN tuning_key k ON k.id = r.key_id JOIN run whole ON whole.id = r.id
LEFT JOIN run_context x ON x.run_id = r.id LEFT JOIN problem p ON p.id = x.problem_id
WHERE r.origin = 'measured'
ORDER BY r.doubtful, r.replaced, r.share, r.partial, r.measured_at DESC, r.uid;

-- name: single_verdicts
SELECT k.device, k.kernel, k.volume, k.precision, k.variant, r.source_hash, c.params, r.arch,
       r.processors, x.source_hash, r.partial, r.evaluated, r.origin, t.status, NULL, r.strategy,
       t.time_us, r.uid, 0, r.id IN challenged_run
FROM run r CROSS JOIN trial t ON t.run_id = r.id JOIN config c ON c.id = t.config_id
JOIN tuning_key k ON k.id = r.key_id LEFT JOIN trial_context x ON x.trial_id = t.id
WHERE r.origin IN ('fault', 'check');

-- name: key_faults
SELECT c.params AS word
FROM tuning_key k JOIN run r ON r.key_id = k.id JOIN trial t ON t.run_id = r.id
JOIN config c ON c.id = t.config_id
WHERE (k.device, k.kernel, k.volume, k.precision, k.variant)
      = (:device, :kernel, :volume, :precision, :variant)
  AND r.source_hash = :source_hash AND r.origin = 'fault';

-- name: curves
SELECT * FROM curve WHERE run_id = :run_id ORDER BY strategy, evaluations;
