-- The step from format 1 to format 2. It changes no row: what is new goes into tables beside the
-- old ones, where the runs of format 1 have no rows.

-- What identifies a user's problem, as JSON. Its hash is the `problem` in a key's variant.
CREATE TABLE problem (
  id INTEGER PRIMARY KEY,
  description TEXT NOT NULL UNIQUE
);

-- A measured run's `space` holds only the points that it tried, and `space_size` counts all that it
-- could have. `objective` is NULL for time. `winner_source_hash` covers the headers that the
-- compiler read for the winner, which need not be those that it read for the default. `usage` is
-- the winner's compiler flags and launch, as JSON. It is shown to people, and never run.
CREATE TABLE run_context (
  run_id INTEGER PRIMARY KEY REFERENCES run ON DELETE CASCADE,
  problem_id INTEGER REFERENCES problem,
  space_size INTEGER,
  raced_again INTEGER NOT NULL,
  note TEXT,
  objective TEXT,
  winner_objective REAL,
  default_objective REAL,
  winner_source_hash INTEGER,
  usage TEXT
);

-- A run replaces the checkpoints whose trials it has taken over, and those are deleted. It also
-- replaces the earlier runs whose winners it has timed again, and those then rank after it.
CREATE TABLE replacement (
  run_id INTEGER NOT NULL REFERENCES run ON DELETE CASCADE,
  replaced_uid TEXT NOT NULL,
  PRIMARY KEY (run_id, replaced_uid)
) WITHOUT ROWID;
CREATE INDEX replacement_by_uid ON replacement (replaced_uid);

CREATE TABLE trial_context (
  trial_id INTEGER PRIMARY KEY REFERENCES trial ON DELETE CASCADE,
  source_hash INTEGER,
  code_hash INTEGER,
  registers INTEGER,
  spill_bytes INTEGER,
  static_shared_bytes INTEGER,
  objective REAL
);

CREATE INDEX failure_by_run ON trial (run_id, config_id)
WHERE status IN ('wrong', 'failed', 'timeout');

-- The winners that a later run of the same key and source found wrong, or saw fault.
CREATE VIEW revocations AS
SELECT k.device, r.arch, k.kernel, k.volume, k.precision, k.variant, r.params, t.status, t.detail,
       r.id AS run_id, later.id AS by_run_id
FROM run later
CROSS JOIN trial t ON t.run_id = later.id AND t.status IN ('wrong', 'failed', 'timeout')
CROSS JOIN config c ON c.id = t.config_id
CROSS JOIN run r ON r.key_id = later.key_id AND r.params = c.params
CROSS JOIN tuning_key k ON k.id = r.key_id
WHERE later.origin IN ('measured', 'checkpoint', 'check', 'fault') AND r.origin = 'measured'
  AND r.source_hash = later.source_hash AND r.measured_at < later.measured_at;

-- The runs whose winners stand. Of one key and source, the best sorts first by the columns from
-- `replaced` to `partial`, and then by being latest. Runs of a user's problem may have had spaces
-- that do not overlap, so they compare by their winners' share of the default's objective.
-- A bound on the slowdown holds only within one run, so there the widest search is best. Imported
-- spaces may be parts of one, so they compare by their winners' results, and one is replaced only
-- by a later one that has all of its configurations.
CREATE VIEW standing_run AS
SELECT r.id, r.uid, r.key_id, r.origin, r.source_hash, r.measured_at, r.params, r.arch, r.processors,
       r.evaluated, x.winner_source_hash, x.run_id IS NULL AS is_format_1,
       CASE WHEN r.origin IN ('kernel-tuner', 't4') THEN EXISTS (
         SELECT 1 FROM run later
         WHERE later.key_id = r.key_id AND later.origin IN ('kernel-tuner', 't4')
           AND (later.measured_at, r.uid) > (r.measured_at, later.uid)
           AND later.winner_trial IS NOT NULL AND later.evaluated >= r.evaluated
           AND NOT EXISTS (SELECT config_id FROM trial WHERE run_id = r.id
                           EXCEPT SELECT config_id FROM trial WHERE run_id = later.id))
       ELSE x.problem_id IS NOT NULL AND r.uid IN (SELECT replaced_uid FROM replacement)
       END AS replaced,
       CASE WHEN r.origin IN ('kernel-tuner', 't4') THEN coalesce(x.winner_objective, r.time_us)
       WHEN x.objective LIKE 'energy within %' THEN 1.0 / r.evaluated
       WHEN x.problem_id IS NOT NULL THEN
         coalesce(x.winner_objective / x.default_objective, r.time_us / r.default_time_us, 1)
       END AS share,
       r.disturbed AND NOT coalesce(x.raced_again, 0) AS doubtful,
       r.partial
FROM run r LEFT JOIN run_context x ON x.run_id = r.id
WHERE r.winner_trial IS NOT NULL AND r.id NOT IN (SELECT run_id FROM revocations);

-- Which run is current depends only on the runs, never on the order in which they arrived.
DROP VIEW tunings;
CREATE VIEW tunings AS
SELECT k.device, r.arch, k.kernel, k.volume, k.precision, k.variant, r.winner_trial AS trial_id,
       r.params, r.time_us, r.spread_us, r.default_time_us,
       coalesce(r.bytes / r.time_us / 1e3, r.stated_gbytes_per_s) AS gbytes_per_s,
       coalesce(r.flops / r.time_us / 1e3, r.stated_gflops) AS gflops,
       r.origin, r.measured_at, r.id AS run_id, r.ties, r.disturbed, r.partial,
       r.copy_gbytes_per_s, r.footprint_bytes, r.l2_bytes, r.processors, r.clock_khz, r.driver,
       r.compiler
FROM (
  SELECT id, row_number() OVER (
    PARTITION BY key_id
    ORDER BY origin <> 'measured', source_used_at DESC, source_hash, replaced, share, doubtful,
             partial, measured_at DESC, uid) AS place
  FROM (
    SELECT id, key_id, origin, source_hash, replaced, share, doubtful, partial, measured_at, uid,
           max(measured_at) OVER (PARTITION BY key_id, source_hash) AS source_used_at
    FROM standing_run)) AS ranked
JOIN run r ON r.id = ranked.id
JOIN tuning_key k ON k.id = r.key_id
WHERE ranked.place = 1;

CREATE VIEW problems AS
SELECT DISTINCT k.kernel, k.volume, k.variant, p.description
FROM run_context x
JOIN problem p ON p.id = x.problem_id
JOIN run r ON r.id = x.run_id
JOIN tuning_key k ON k.id = r.key_id;

CREATE VIEW resources AS
SELECT k.device, r.arch, k.kernel, k.volume, k.precision, k.variant, x.trial_id, x.registers,
       x.spill_bytes, x.static_shared_bytes, t.run_id
FROM trial_context x
JOIN trial t ON t.id = x.trial_id
JOIN run r ON r.id = t.run_id
JOIN tuning_key k ON k.id = r.key_id
WHERE x.registers IS NOT NULL;
