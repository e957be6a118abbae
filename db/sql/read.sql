-- name: tunings
SELECT * FROM tunings;

-- name: run
SELECT r.*, k.device, k.kernel, k.volume, k.precision, k.variant, s.searched, s.knobs, s.points
FROM run r JOIN tuning_key k ON k.id = r.key_id JOIN space s ON s.id = r.space_id
WHERE r.id = :run_id;

-- name: run_trials
SELECT * FROM trial WHERE run_id = :run_id ORDER BY id;

-- name: run_metrics
SELECT m.* FROM trial t JOIN metric m ON m.trial_id = t.id WHERE t.run_id = :run_id ORDER BY t.id;

-- name: searches
SELECT r.*, k.device, k.kernel, k.volume, k.precision, k.variant, s.searched, s.knobs, s.points
FROM tuning_key k JOIN run r ON r.key_id = k.id JOIN space s ON s.id = r.space_id
WHERE (k.device, k.kernel, k.volume, k.precision, k.variant)
      = (:device, :kernel, :volume, :precision, :variant)
  AND r.source_hash = :source_hash AND r.origin = 'measured';

-- name: known_winners
SELECT DISTINCT params FROM (
  SELECT r.params, row_number() OVER (
    PARTITION BY k.id, r.source_hash
    ORDER BY r.disturbed, r.partial, r.measured_at DESC, r.uid) AS place
  FROM tuning_key k JOIN run r ON r.key_id = k.id
  WHERE (k.kernel, k.volume, k.precision, k.variant) = (:kernel, :volume, :precision, :variant)
    AND r.origin = 'measured' AND r.params IS NOT NULL)
WHERE place = 1
ORDER BY params
LIMIT 64;

-- name: winners
SELECT k.device, k.kernel, k.volume, k.precision, k.variant, r.source_hash, r.params, r.arch,
       r.processors, 0 AS faulted
FROM run r JOIN tuning_key k ON k.id = r.key_id
WHERE r.origin = 'measured' AND r.params IS NOT NULL
ORDER BY r.disturbed, r.partial, r.measured_at DESC, r.uid;

-- name: faults
SELECT k.device, k.kernel, k.volume, k.precision, k.variant, r.source_hash, c.params, r.arch,
       r.processors, 1 AS faulted
FROM run r CROSS JOIN trial t ON t.run_id = r.id JOIN config c ON c.id = t.config_id
JOIN tuning_key k ON k.id = r.key_id
WHERE r.origin = 'fault';

-- name: key_faults
SELECT c.params
FROM tuning_key k JOIN run r ON r.key_id = k.id JOIN trial t ON t.run_id = r.id
JOIN config c ON c.id = t.config_id
WHERE (k.device, k.kernel, k.volume, k.precision, k.variant)
      = (:device, :kernel, :volume, :precision, :variant)
  AND r.source_hash = :source_hash AND r.origin = 'fault';

-- name: curves
SELECT * FROM curve WHERE run_id = :run_id ORDER BY strategy, evaluations;
