-- Format 1, from which each later file is one step. A database is refused unless its tables and
-- views have exactly the text in these files, so a released statement never changes.

CREATE TABLE tuning_key (
  id INTEGER PRIMARY KEY,
  device TEXT NOT NULL,
  kernel TEXT NOT NULL,
  volume TEXT NOT NULL,
  precision TEXT NOT NULL,
  variant TEXT NOT NULL,
  UNIQUE (kernel, volume, precision, variant, device)
);

-- Runs share equal spaces. `points` has a little-endian 16-bit value index for each knob of each
-- point; strategies chose among the first `searched` points.
CREATE TABLE space (
  id INTEGER PRIMARY KEY,
  hash INTEGER NOT NULL,
  searched INTEGER NOT NULL,
  knobs TEXT NOT NULL,
  points BLOB NOT NULL
);
CREATE INDEX space_by_hash ON space (hash);

CREATE TABLE config (
  id INTEGER PRIMARY KEY,
  params TEXT NOT NULL UNIQUE
);

-- A run repeats its winner's figures, so that looking up tunings reads no trial.
CREATE TABLE run (
  id INTEGER PRIMARY KEY,
  uid TEXT NOT NULL UNIQUE,
  key_id INTEGER NOT NULL REFERENCES tuning_key,
  space_id INTEGER NOT NULL REFERENCES space,
  origin TEXT NOT NULL,
  measured_at TEXT NOT NULL,
  source_hash INTEGER NOT NULL,
  disturbed INTEGER NOT NULL,
  partial INTEGER NOT NULL,
  winner_trial INTEGER,
  default_trial INTEGER,
  params TEXT,
  time_us REAL,
  spread_us REAL,
  default_time_us REAL,
  ties INTEGER NOT NULL,
  flops REAL,
  bytes REAL,
  footprint_bytes REAL,
  arch TEXT NOT NULL,
  driver TEXT NOT NULL,
  compiler TEXT NOT NULL,
  processors INTEGER,
  clock_khz INTEGER,
  l2_bytes INTEGER,
  memory_bytes INTEGER,
  copy_gbytes_per_s REAL,
  strategy TEXT NOT NULL,
  budget INTEGER,
  seed INTEGER NOT NULL,
  evaluated INTEGER NOT NULL,
  narrowed INTEGER NOT NULL,
  raced INTEGER NOT NULL,
  samples INTEGER,
  tuning_seconds REAL,
  metric_names TEXT NOT NULL,
  metrics_for_all INTEGER NOT NULL,
  stated_gflops REAL,
  stated_gbytes_per_s REAL
);
CREATE INDEX run_by_key ON run (key_id);

CREATE TABLE trial (
  id INTEGER PRIMARY KEY,
  run_id INTEGER NOT NULL REFERENCES run ON DELETE CASCADE,
  point INTEGER NOT NULL,
  config_id INTEGER NOT NULL REFERENCES config,
  status TEXT NOT NULL,
  detail TEXT,
  time_us REAL,
  spread_us REAL,
  samples INTEGER,
  block INTEGER,
  grid INTEGER,
  shared_bytes INTEGER,
  finalist INTEGER NOT NULL,
  tied INTEGER NOT NULL,
  compile_us REAL,
  benchmark_us REAL,
  extra TEXT
);
CREATE INDEX trial_by_run ON trial (run_id);

CREATE TABLE metric (
  trial_id INTEGER NOT NULL REFERENCES trial ON DELETE CASCADE,
  name TEXT NOT NULL,
  value REAL,
  PRIMARY KEY (trial_id, name)
) WITHOUT ROWID;

CREATE TABLE curve (
  run_id INTEGER NOT NULL REFERENCES run ON DELETE CASCADE,
  strategy TEXT NOT NULL,
  evaluations INTEGER NOT NULL,
  fraction REAL NOT NULL,
  standard_error REAL,
  seconds REAL,
  repeats INTEGER NOT NULL,
  seed INTEGER NOT NULL,
  PRIMARY KEY (run_id, strategy, evaluations)
) WITHOUT ROWID;

-- Which run is current depends only on the runs, never on the order in which they arrived.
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
    ORDER BY origin <> 'measured', source_used_at DESC, source_hash, disturbed, partial,
             measured_at DESC, uid) AS place
  FROM (
    SELECT id, key_id, origin, source_hash, disturbed, partial, measured_at, uid,
           max(measured_at) OVER (PARTITION BY key_id, source_hash) AS source_used_at
    FROM run WHERE winner_trial IS NOT NULL)) AS ranked
JOIN run r ON r.id = ranked.id
JOIN tuning_key k ON k.id = r.key_id
WHERE ranked.place = 1;

CREATE VIEW trials AS
SELECT k.device, r.arch, k.kernel, k.volume, k.precision, k.variant, t.id AS trial_id,
       c.params, t.time_us, t.samples, t.status, t.block, t.grid, t.shared_bytes,
       t.spread_us, t.detail, t.finalist, t.tied, t.id IS r.default_trial AS is_default, t.run_id,
       t.extra
FROM trial t
JOIN config c ON c.id = t.config_id
JOIN run r ON r.id = t.run_id
JOIN tuning_key k ON k.id = r.key_id;

CREATE VIEW metrics AS
SELECT k.device, r.arch, k.kernel, k.volume, k.precision, k.variant, m.trial_id,
       m.name, m.value, t.run_id
FROM metric m
JOIN trial t ON t.id = m.trial_id
JOIN run r ON r.id = t.run_id
JOIN tuning_key k ON k.id = r.key_id;

CREATE VIEW convergence AS
SELECT k.device, r.arch, k.kernel, k.volume, k.precision, k.variant, c.strategy, c.evaluations,
       c.fraction AS fraction_of_optimum, c.standard_error, c.seconds AS simulated_seconds,
       c.repeats, c.seed, c.run_id
FROM curve c
JOIN run r ON r.id = c.run_id
JOIN tuning_key k ON k.id = r.key_id;
