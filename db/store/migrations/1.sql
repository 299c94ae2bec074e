-- Format 1. Times are seconds since 1970. Only the views are for users; see docs/store.md.

-- One row: the last transaction of store.journal that is in here. See db/store/redo.h.
CREATE TABLE journal (
    campaign TEXT NOT NULL,
    digest TEXT NOT NULL,
    start INTEGER NOT NULL,
    finish INTEGER NOT NULL
);

CREATE TABLE tag (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    environment TEXT, -- JSON: see scheduler/backends/environment.h
    lacked TEXT,      -- variables of its submit that later jobs went without
    submitted REAL NOT NULL DEFAULT 0,
    scheduler TEXT,
    keeps_going INTEGER NOT NULL DEFAULT 0,
    is_imported INTEGER NOT NULL DEFAULT 0, -- see scheduler/control/import.h
    vars TEXT -- JSON
);

-- One `submit`, for the record.
CREATE TABLE request (
    id INTEGER PRIMARY KEY,
    tag INTEGER NOT NULL REFERENCES tag,
    made REAL NOT NULL,
    input TEXT NOT NULL, -- JSON: the spec and config files, and the options that changed them
    condition TEXT,      -- its --where
    on_change TEXT NOT NULL
);

-- Its rows are in a table of its own, row_<id>, which grows a column for each slot.
CREATE TABLE experiment (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE COLLATE NOCASE
);

CREATE TABLE slot (
    id INTEGER PRIMARY KEY,
    experiment INTEGER NOT NULL REFERENCES experiment,
    name TEXT NOT NULL,
    is_parameter INTEGER NOT NULL,
    UNIQUE (experiment, name, is_parameter)
);

-- An experiment under one tag.
CREATE TABLE sweep (
    id INTEGER PRIMARY KEY,
    tag INTEGER NOT NULL REFERENCES tag,
    experiment INTEGER NOT NULL REFERENCES experiment,
    position INTEGER NOT NULL DEFAULT 0,
    description TEXT,
    reading TEXT, -- JSON: how output becomes rows
    plots TEXT,   -- JSON: see db/plot/plot.h; NULL leaves the choice to campaign
    hosts TEXT,   -- JSON: the frozen host list
    is_halted INTEGER NOT NULL DEFAULT 0, -- its runs fail wherever they go
    needs TEXT,   -- JSON: experiment -> the parameters that the two share
    UNIQUE (tag, experiment)
);

-- A column that a sweep has, or once had.
CREATE TABLE field (
    sweep INTEGER NOT NULL REFERENCES sweep,
    slot INTEGER NOT NULL REFERENCES slot,
    role INTEGER NOT NULL, -- 0 parameter, 1 parsed, 2 metric, 3 derived
    position INTEGER NOT NULL,
    is_current INTEGER NOT NULL,
    is_key INTEGER NOT NULL,
    is_metric INTEGER NOT NULL,
    unit TEXT,
    better TEXT,
    PRIMARY KEY (sweep, slot)
) WITHOUT ROWID;

-- What decides a run's result, beside its parameters.
CREATE TABLE recipe (
    id INTEGER PRIMARY KEY,
    body TEXT NOT NULL UNIQUE -- JSON
);

-- Runs that need the same allocation.
CREATE TABLE pool (
    id INTEGER PRIMARY KEY,
    tag INTEGER NOT NULL REFERENCES tag,
    allocation TEXT NOT NULL, -- JSON
    scheduler TEXT NOT NULL, -- empty under an imported tag
    home INTEGER REFERENCES pool, -- of a pool for retries: the one that it was made from
    is_pinned INTEGER NOT NULL,
    cannot_avoid INTEGER NOT NULL DEFAULT 0, -- without some hosts, its jobs could not run
    slots INTEGER NOT NULL,
    max_jobs INTEGER NOT NULL DEFAULT 0,          -- 0: no limit
    poll_seconds INTEGER NOT NULL DEFAULT 60,
    partition_seconds INTEGER NOT NULL DEFAULT 0, -- 0: no limit
    has_hooks INTEGER NOT NULL DEFAULT 0,
    expects_more INTEGER NOT NULL DEFAULT 0,      -- its workers were told that blocks are to come
    barren_jobs INTEGER NOT NULL DEFAULT 0,       -- jobs in a row that started no run
    is_held INTEGER NOT NULL DEFAULT 0,           -- the user cancelled one of its jobs
    largest_array INTEGER NOT NULL DEFAULT 0,     -- 0: no limit met yet
    hindrances INTEGER NOT NULL DEFAULT 0,        -- refusals in a row that may clear
    not_before REAL NOT NULL DEFAULT 0,
    delay TEXT,   -- why its jobs can't be submitted just now
    stopped TEXT, -- why they never can
    UNIQUE (tag, allocation)
);
CREATE INDEX pool_of_home ON pool (home) WHERE home IS NOT NULL;

-- One batch script, submitted once. The token is in the name of each of its jobs.
CREATE TABLE submission (
    id INTEGER PRIMARY KEY,
    pool INTEGER NOT NULL REFERENCES pool,
    token TEXT NOT NULL,
    avoided TEXT, -- the hosts that its jobs keep off
    created REAL NOT NULL,
    cluster TEXT NOT NULL DEFAULT '', -- where it is not the usual one
    seconds INTEGER NOT NULL
);
CREATE INDEX submission_of_pool ON submission (pool);

CREATE TABLE job (
    id INTEGER PRIMARY KEY,
    submission INTEGER NOT NULL REFERENCES submission,
    element INTEGER NOT NULL,
    expected_start INTEGER,
    seems_cancelled INTEGER NOT NULL DEFAULT 0, -- though it is not known by whom
    doubted_since REAL, -- the first poll of those in a row that left its fate open
    scheduler_id TEXT,
    state TEXT NOT NULL CHECK (state IN ('unconfirmed', 'queued', 'running', 'ended', 'settled')),
    ending TEXT, -- completed, failed, out of memory, cancelled, dismissed, lost or refused
    reason TEXT, -- the scheduler's words
    ended REAL,
    suspect_since REAL, -- its files say that it is over, but not why
    awaits_review INTEGER NOT NULL DEFAULT 0, -- settled, but the scheduler has yet to say how it ended
    hosts TEXT,
    busy_hosts TEXT, -- of its batch, when it was last seen queued
    -- See scheduler/control/sickness.h. A sick job's hosts are then avoided, until they are forgiven.
    health TEXT NOT NULL DEFAULT 'unproven'
        CHECK (health IN ('unproven', 'proven', 'sick', 'avoided', 'forgiven')),
    is_spent INTEGER NOT NULL DEFAULT 0, -- it may launch nothing more
    witnesses INTEGER NOT NULL DEFAULT 0,
    UNIQUE (submission, element)
);
CREATE INDEX job_open ON job (submission) WHERE state <> 'settled';
CREATE INDEX job_unreviewed ON job (submission) WHERE awaits_review;
CREATE INDEX job_accused ON job (witnesses) WHERE health = 'unproven' AND witnesses > 0;
CREATE INDEX job_sick ON job (submission) WHERE health IN ('sick', 'avoided');

-- One start of the worker in a job; a requeued job has several, and so has one with slots.
CREATE TABLE worker (
    id INTEGER PRIMARY KEY,
    job INTEGER NOT NULL REFERENCES job,
    name TEXT NOT NULL UNIQUE, -- the path of its files under jobs/, less their endings
    start INTEGER NOT NULL,    -- of the job, from 1
    bytes_read INTEGER NOT NULL DEFAULT 0,
    hosts TEXT,
    cpu TEXT, -- these three are of the first host
    kernel TEXT,
    modules TEXT,
    mpi_version TEXT,
    scheduler_version TEXT,
    prologue_bytes INTEGER, -- of the job's log, when it began
    started REAL,
    has_started_run INTEGER NOT NULL DEFAULT 0,
    farewell TEXT
);
CREATE INDEX worker_of_job ON worker (job, start);

CREATE TABLE block (
    id INTEGER PRIMARY KEY,
    pool INTEGER NOT NULL REFERENCES pool,
    number INTEGER NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('open', 'claimed', 'released')),
    is_written INTEGER NOT NULL DEFAULT 0,
    worker INTEGER REFERENCES worker,
    UNIQUE (pool, number)
);
CREATE INDEX block_active ON block (pool) WHERE state <> 'released';
CREATE INDEX block_unwritten ON block (pool) WHERE NOT is_written;

-- Runs of a sweep that need the same runs. See scheduler/control/gates.h.
CREATE TABLE gate (
    id INTEGER PRIMARY KEY,
    sweep INTEGER NOT NULL REFERENCES sweep,
    point TEXT NOT NULL, -- JSON: for each run of a cohort, the parameters that decide its needs
    is_open INTEGER,     -- NULL until it is set
    cause TEXT,          -- why its runs are blocked
    reruns INTEGER NOT NULL,
    is_stale INTEGER NOT NULL DEFAULT 1,
    UNIQUE (sweep, point)
);
CREATE INDEX gate_stale ON gate (id) WHERE is_stale;

-- The adaptive repeats of one point on one batch. See scheduler/control/series.h.
CREATE TABLE series (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    sweep INTEGER NOT NULL REFERENCES sweep,
    pool INTEGER NOT NULL REFERENCES pool,
    metric TEXT NOT NULL,
    within REAL NOT NULL,
    digest INTEGER NOT NULL, -- of those two and the reading
    least INTEGER NOT NULL,
    most INTEGER NOT NULL,
    captures TEXT NOT NULL, -- these four are as in scheduler/plan/plan.h
    is_shuffled INTEGER NOT NULL,
    kin INTEGER NOT NULL,
    family INTEGER NOT NULL,
    is_open INTEGER NOT NULL DEFAULT 1, -- more runs may come
    is_stale INTEGER NOT NULL DEFAULT 1,
    width REAL,    -- once it is closed: of its widest interval
    shortfall TEXT -- and why it has not settled
);
CREATE INDEX series_stale ON series (id) WHERE is_stale;
CREATE INDEX series_open ON series (pool) WHERE is_open;
CREATE INDEX series_in_family ON series (family) WHERE family <> 0;
CREATE INDEX series_unsettled ON series (sweep) WHERE shortfall IS NOT NULL;

CREATE TABLE run (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    sweep INTEGER NOT NULL REFERENCES sweep,
    parameters TEXT NOT NULL, -- JSON
    position INTEGER NOT NULL,
    repeat INTEGER NOT NULL,
    batch INTEGER NOT NULL,
    round INTEGER NOT NULL DEFAULT 0, -- of retests, which the controller adds; else 0
    turn INTEGER NOT NULL, -- the order of execution within its sweep
    cohort INTEGER NOT NULL DEFAULT 0, -- see scheduler/control/cohorts.h; 0 if it is not paired
    series INTEGER REFERENCES series,
    is_named INTEGER NOT NULL DEFAULT 1, -- by the spec submitted last
    recipe INTEGER NOT NULL REFERENCES recipe,
    home_pool INTEGER NOT NULL REFERENCES pool, -- as planned
    pool INTEGER NOT NULL REFERENCES pool,      -- of its next attempt
    seconds INTEGER NOT NULL, -- 0: no limit
    ladder TEXT,              -- JSON: the entries of `time` and `memory`, if either is a list
    memory_mib INTEGER NOT NULL DEFAULT 0, -- once it needs more than its home pool has
    is_suspect INTEGER NOT NULL DEFAULT 0, -- of running out of memory unseen; it gets its own job
    witness_of INTEGER REFERENCES job,     -- the first that it left without a result
    captures TEXT NOT NULL,   -- JSON: the files to keep with the output
    -- Not with IN, for which SQLite would build a table at each change.
    state TEXT NOT NULL DEFAULT 'waiting'
        CHECK (state = 'waiting' OR state = 'running' OR state = 'done' OR state = 'failed'
               OR state = 'blocked' OR state = 'cancelled'),
    cause TEXT,
    gate INTEGER REFERENCES gate,
    is_gated INTEGER NOT NULL DEFAULT 0, -- its gate is not open
    block INTEGER REFERENCES block, -- while set, a worker may start it
    revoked INTEGER NOT NULL DEFAULT 0, -- 1: to be withdrawn from its block; 2: its worker was told
    attempts INTEGER NOT NULL DEFAULT 0,
    first_attempt INTEGER NOT NULL DEFAULT 1, -- of those since it was last given fresh ones
    tries INTEGER NOT NULL CHECK (tries OR state = 'done' OR state = 'failed'), -- 0: imported
    spent INTEGER NOT NULL DEFAULT 0,
    interruptions INTEGER NOT NULL DEFAULT 0,
    result INTEGER REFERENCES attempt
);
CREATE INDEX run_in_order ON run (sweep, position, repeat, batch);
CREATE INDEX run_in_block ON run (block) WHERE block IS NOT NULL;
CREATE INDEX run_unfinished ON run (pool, block, is_gated) WHERE state IN ('waiting', 'running');
CREATE INDEX run_revoked ON run (block) WHERE revoked = 1;
CREATE INDEX run_as_witness ON run (witness_of) WHERE witness_of IS NOT NULL;
CREATE INDEX run_in_cohort ON run (cohort) WHERE cohort <> 0;
CREATE INDEX run_in_series ON run (series, repeat) WHERE series IS NOT NULL;
CREATE INDEX run_at_gate ON run (gate) WHERE gate IS NOT NULL;
CREATE INDEX run_set_back ON run (sweep, state, coalesce(cause, ''))
    WHERE state <> 'waiting' AND state <> 'done' AND state <> 'running';

-- How many runs stand alike, so that nothing has to count them. A row stays when they have all left.
CREATE TABLE tally (
    sweep INTEGER,
    pool INTEGER,
    state TEXT,
    is_gated INTEGER,
    is_named INTEGER,
    cause TEXT, -- empty for none
    runs INTEGER,
    seconds INTEGER, -- the sum of their limits
    longest INTEGER, -- none of those is greater
    PRIMARY KEY (pool, sweep, state, is_gated, is_named, cause)
) WITHOUT ROWID;

-- Upserts, as the conflict clause of the statement on `run` would override one here.
CREATE TRIGGER run_joins_tally AFTER INSERT ON run
BEGIN
    INSERT INTO tally VALUES (new.sweep, new.pool, new.state, new.is_gated, new.is_named,
                              coalesce(new.cause, ''), 1, new.seconds, new.seconds)
    ON CONFLICT (pool, sweep, state, is_gated, is_named, cause)
    DO UPDATE SET runs = runs + 1, seconds = seconds + new.seconds,
                  longest = max(longest * (runs > 0), new.seconds);
END;

CREATE TRIGGER run_changes_tally AFTER UPDATE OF sweep, pool, state, is_gated, is_named, cause, seconds
ON run
WHEN new.state <> old.state OR new.pool <> old.pool OR new.is_gated <> old.is_gated
     OR new.is_named <> old.is_named OR new.cause IS NOT old.cause OR new.seconds <> old.seconds
     OR new.sweep <> old.sweep
BEGIN
    UPDATE tally SET runs = runs - 1, seconds = seconds - old.seconds
    WHERE pool = old.pool AND sweep = old.sweep AND state = old.state AND is_gated = old.is_gated
          AND is_named = old.is_named AND cause = coalesce(old.cause, '');
    INSERT INTO tally VALUES (new.sweep, new.pool, new.state, new.is_gated, new.is_named,
                              coalesce(new.cause, ''), 1, new.seconds, new.seconds)
    ON CONFLICT (pool, sweep, state, is_gated, is_named, cause)
    DO UPDATE SET runs = runs + 1, seconds = seconds + new.seconds,
                  longest = max(longest * (runs > 0), new.seconds);
END;

CREATE TABLE need (
    gate INTEGER NOT NULL REFERENCES gate,
    run INTEGER NOT NULL REFERENCES run,
    PRIMARY KEY (gate, run)
) WITHOUT ROWID;
CREATE INDEX need_of_run ON need (run);

CREATE TRIGGER run_concerns_gates AFTER UPDATE OF state ON run
WHEN new.state NOT IN (old.state, 'running')
     AND (new.gate IS NOT NULL OR EXISTS (SELECT 1 FROM need WHERE run = new.id))
BEGIN
    UPDATE gate SET is_stale = 1 WHERE id IN (SELECT gate FROM need WHERE run = new.id);
    UPDATE gate SET is_stale = 1 WHERE id = new.gate AND new.state = 'waiting';
END;

CREATE TRIGGER run_concerns_series AFTER UPDATE OF state, is_named, series ON run
WHEN new.series IS NOT old.series OR (new.series IS NOT NULL
     AND (new.state NOT IN (old.state, 'running') OR new.is_named <> old.is_named))
BEGIN
    UPDATE series SET is_open = 1, is_stale = 1 WHERE id IN (old.series, new.series) AND NOT is_stale;
END;

-- A sweep of host batches, whose hosts get verdicts. See scheduler/control/inquiry.h.
CREATE TABLE inquiry (
    sweep INTEGER PRIMARY KEY REFERENCES sweep,
    is_followed INTEGER NOT NULL, -- the controller acts on its verdicts
    is_open INTEGER NOT NULL,     -- and has yet to, so more runs may come
    is_alarming INTEGER NOT NULL DEFAULT 0, -- it ended with a bad host, or could not be made
    source TEXT,  -- the experiment whose good hosts it still waits for
    note TEXT,    -- how it stands
    away TEXT,    -- JSON: host -> why it could not be retested
    judging TEXT NOT NULL, -- JSON: see scheduler/plan/judging.h
    moulds TEXT   -- JSON: see scheduler/control/moulds.h
);

CREATE TRIGGER run_reopens_inquiry AFTER UPDATE OF state ON run
WHEN new.state = 'waiting' AND old.state NOT IN ('waiting', 'running')
BEGIN
    UPDATE inquiry SET is_open = 1, note = NULL WHERE sweep = new.sweep AND is_followed AND NOT is_open;
END;

CREATE TABLE attempt (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES run,
    number INTEGER NOT NULL,
    worker INTEGER NOT NULL REFERENCES worker,
    recipe INTEGER NOT NULL REFERENCES recipe,
    outcome TEXT NOT NULL DEFAULT 'running',
    cause TEXT,
    detail TEXT,
    exit_status INTEGER,
    started REAL NOT NULL,
    seconds REAL,
    cpu_seconds REAL,
    peak_kib INTEGER,
    stdout_at INTEGER NOT NULL,
    stdout_bytes INTEGER,
    stderr_at INTEGER NOT NULL,
    stderr_bytes INTEGER,
    files TEXT, -- JSON: path -> [offset, bytes] in the stdout log
    parts TEXT, -- JSON: the same for what its hooks and its monitor printed
    UNIQUE (run, number)
);
CREATE INDEX attempt_of_worker ON attempt (worker);

-- The file that an attempt was imported from.
CREATE TABLE origin (
    attempt INTEGER PRIMARY KEY REFERENCES attempt,
    path TEXT NOT NULL,
    digest TEXT NOT NULL
);

CREATE TABLE poll (
    scheduler TEXT PRIMARY KEY,
    asked REAL NOT NULL,
    failure TEXT
);

CREATE VIEW runs AS
SELECT run.name AS run_id, tag.name AS tag, experiment.name AS experiment, run.parameters,
       run.repeat, run.batch, run.round,
       CASE WHEN run.state = 'waiting' AND NOT run.is_gated AND run.pool IN (
                SELECT pool FROM job JOIN submission ON submission.id = job.submission
                WHERE job.state <> 'settled' AND job.state IN ('queued', 'running'))
            THEN 'queued' ELSE run.state END AS state,
       run.cause, run.attempts, run.is_named AS in_spec
FROM run
JOIN sweep ON sweep.id = run.sweep
JOIN tag ON tag.id = sweep.tag
JOIN experiment ON experiment.id = sweep.experiment;

CREATE VIEW attempts AS
SELECT run.name AS run_id, attempt.number AS attempt, attempt.outcome, attempt.cause,
       attempt.detail, attempt.exit_status, job.scheduler_id AS job, worker.hosts,
       strftime('%Y-%m-%dT%H:%M:%SZ', attempt.started, 'unixepoch') AS started, attempt.seconds,
       attempt.cpu_seconds, attempt.peak_kib,
       (SELECT path FROM origin WHERE origin.attempt = attempt.id) AS file
FROM attempt
JOIN run ON run.id = attempt.run
JOIN worker ON worker.id = attempt.worker
JOIN job ON job.id = worker.job;

CREATE VIEW jobs AS
SELECT job.scheduler_id AS job, tag.name AS tag, pool.scheduler,
       coalesce(job.ending, job.state) AS state, job.reason,
       latest.hosts,
       strftime('%Y-%m-%dT%H:%M:%SZ', submission.created, 'unixepoch') AS submitted,
       strftime('%Y-%m-%dT%H:%M:%SZ', (SELECT min(started) FROM worker WHERE worker.job = job.id),
                'unixepoch') AS started,
       strftime('%Y-%m-%dT%H:%M:%SZ', job.ended, 'unixepoch') AS ended,
       nullif(submission.seconds, 0) AS time_limit,
       'jobs/' || submission.id || '/script.sh' AS script,
       latest.cpu, latest.kernel, latest.mpi_version, latest.scheduler_version, latest.modules
FROM job
LEFT JOIN worker AS latest ON latest.id =
    (SELECT id FROM worker WHERE worker.job = job.id AND started ORDER BY start DESC)
JOIN submission ON submission.id = job.submission
JOIN pool ON pool.id = submission.pool
JOIN tag ON tag.id = pool.tag
WHERE job.ending IS NOT 'refused' AND NOT tag.is_imported;

CREATE VIEW settling AS
SELECT tag.name AS tag, experiment.name AS experiment, run.parameters, run.batch, series.metric,
       count(*) AS runs,
       CASE WHEN is_open THEN 'open' WHEN shortfall IS NOT NULL THEN 'unsettled'
            WHEN width IS NULL THEN 'held' ELSE 'settled' END AS state,
       CASE WHEN NOT is_open THEN 100 * width END AS width_percent,
       CASE WHEN NOT is_open THEN shortfall END AS cause
FROM series
JOIN run ON run.series = series.id AND run.is_named
JOIN sweep ON sweep.id = series.sweep
JOIN tag ON tag.id = sweep.tag
JOIN experiment ON experiment.id = sweep.experiment
GROUP BY series.id
ORDER BY sweep.id, run.position, run.batch;

CREATE VIEW columns AS
SELECT tag.name AS tag, experiment.name AS experiment, slot.name,
       CASE field.role WHEN 0 THEN 'parameter' WHEN 1 THEN 'parsed' WHEN 2 THEN 'metric'
                       ELSE 'derived' END AS role,
       field.is_key, field.is_metric, field.unit, field.better
FROM field
JOIN slot ON slot.id = field.slot
JOIN sweep ON sweep.id = field.sweep
JOIN tag ON tag.id = sweep.tag
JOIN experiment ON experiment.id = sweep.experiment
WHERE field.is_current
ORDER BY tag.id, sweep.position, sweep.id, field.role, field.position;
