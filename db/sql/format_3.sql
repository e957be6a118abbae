-- The step from format 2 to format 3. It changes how runs rank, and adds tables in which older runs
-- have no rows.

-- The time on an emptied cache, of a trial that raced on both.
CREATE TABLE cold_time (
  trial_id INTEGER PRIMARY KEY REFERENCES trial ON DELETE CASCADE,
  cold_us REAL NOT NULL
);

-- How a run was timed, if there is anything to say. It repeats the cold times of its winner and its
-- default. `share` is the geometric mean of the winner's shares of the default's hot and cold times;
-- it is stored since SQLite may have no square root.
CREATE TABLE run_timing (
  run_id INTEGER PRIMARY KEY REFERENCES run ON DELETE CASCADE,
  cold_us REAL,
  default_cold_us REAL,
  share REAL,
  with_host INTEGER NOT NULL,
  sustained INTEGER NOT NULL
);

-- The runs and checks of users' problems that tried their winners on hard inputs.
CREATE TABLE challenged_run (run_id INTEGER PRIMARY KEY REFERENCES run ON DELETE CASCADE);

-- Every program's start asks which runs had such a trial, in these very words.
CREATE INDEX unfit_by_run ON trial (run_id) WHERE status NOT IN ('ok', 'compile_failed');

-- The runs whose winners stand. Of one key and source, the best sorts first by the columns from
-- `doubtful` to `partial`, and then by being latest. Runs of a user's problem may have had spaces
-- that do not overlap, so they compare by their winners' share of the default's objective, and a
-- disturbed one gives way only once an undisturbed one has tried its winner.
-- A bound on the slowdown holds only within one run, so there the widest search is best. Imported
-- spaces may be parts of one, so they compare by their winners' results, and one is replaced only
-- by a later one that has all of its configurations.
DROP VIEW standing_run;
CREATE VIEW standing_run AS
SELECT r.id, r.uid, r.key_id, r.origin, r.source_hash, r.measured_at, r.params, r.arch, r.processors,
       r.evaluated, x.winner_source_hash,
       r.disturbed AND (x.problem_id IS NULL OR EXISTS (
         SELECT 1 FROM run calm
         CROSS JOIN trial t ON t.run_id = calm.id AND t.status = 'ok'
         CROSS JOIN config c ON c.id = t.config_id AND c.params = r.params
         WHERE calm.key_id = r.key_id AND calm.source_hash = r.source_hash AND NOT calm.disturbed
           AND calm.origin = 'measured' AND calm.id NOT IN (SELECT run_id FROM revocations)))
       AS doubtful,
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
         coalesce(x.winner_objective / x.default_objective, m.share, r.time_us / r.default_time_us,
                  1)
       END AS share,
       r.partial
FROM run r LEFT JOIN run_context x ON x.run_id = r.id LEFT JOIN run_timing m ON m.run_id = r.id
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
       r.compiler, m.cold_us, m.default_cold_us, coalesce(m.with_host, 0) AS with_host,
       coalesce(m.sustained, 0) AS sustained
FROM (
  SELECT id, row_number() OVER (
    PARTITION BY key_id
    ORDER BY origin <> 'measured', source_used_at DESC, source_hash, doubtful, replaced, share,
             partial, measured_at DESC, uid) AS place
  FROM (
    SELECT id, key_id, origin, source_hash, doubtful, replaced, share, partial, measured_at, uid,
           max(measured_at) OVER (PARTITION BY key_id, source_hash) AS source_used_at
    FROM standing_run)) AS ranked
JOIN run r ON r.id = ranked.id
JOIN tuning_key k ON k.id = r.key_id
LEFT JOIN run_timing m ON m.run_id = r.id
WHERE ranked.place = 1;

DROP VIEW trials;
CREATE VIEW trials AS
SELECT k.device, r.arch, k.kernel, k.volume, k.precision, k.variant, t.id AS trial_id,
       c.params, t.time_us, t.samples, t.status, t.block, t.grid, t.shared_bytes,
       t.spread_us, t.detail, t.finalist, t.tied, t.id IS r.default_trial AS is_default, t.run_id,
       t.extra, cold.cold_us, coalesce(m.with_host, 0) AS with_host,
       coalesce(m.sustained, 0) AS sustained
FROM trial t
JOIN config c ON c.id = t.config_id
JOIN run r ON r.id = t.run_id
JOIN tuning_key k ON k.id = r.key_id
LEFT JOIN cold_time cold ON cold.trial_id = t.id
LEFT JOIN run_timing m ON m.run_id = r.id;
