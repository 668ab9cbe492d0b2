-- Both stores share these tables. Words in double braces are spelled by each
-- backend. Times are microseconds since 1970. A seq follows commit order.

-- One row, which every write transaction locks. See Revision.
CREATE TABLE revision (
    events            BIGINT NOT NULL,
    deliveries        BIGINT NOT NULL,
    questions         BIGINT NOT NULL,
    endpoints         BIGINT NOT NULL,
    tokens            BIGINT NOT NULL,
    pending_questions BIGINT NOT NULL
);
INSERT INTO revision VALUES (0, 0, 0, 0, 0, 0);

CREATE TABLE secrets (
    name  {{key}} PRIMARY KEY,
    value {{bytes}} NOT NULL
);

CREATE TABLE events (
    seq        {{seq}},
    id         {{key}} NOT NULL UNIQUE,
    type       {{key}} NOT NULL,
    session_id {{key}} NOT NULL,
    created_at BIGINT NOT NULL,
    data       {{bytes}} NOT NULL
);
CREATE INDEX events_by_type ON events (type, seq);
CREATE INDEX events_by_session ON events (session_id, seq) WHERE session_id <> '';

CREATE TABLE idempotency_keys (
    hash        {{bytes}} PRIMARY KEY,
    fingerprint {{bytes}} NOT NULL,
    result_id   TEXT NOT NULL,
    expires_at  BIGINT NOT NULL
) {{clustered}};
CREATE INDEX idempotency_keys_by_expiry ON idempotency_keys (expires_at);

CREATE TABLE endpoints (
    seq      {{seq}},
    id       {{key}} NOT NULL UNIQUE,
    health   {{bytes}} NOT NULL, -- JSON
    settings {{bytes}} NOT NULL  -- JSON
);

CREATE TABLE endpoint_hours (
    endpoint_id {{key}} NOT NULL,
    hour        BIGINT NOT NULL,
    succeeded   BIGINT NOT NULL,
    failed      BIGINT NOT NULL,
    duration    BIGINT NOT NULL,
    PRIMARY KEY (endpoint_id, hour)
) {{clustered}};

CREATE TABLE deliveries (
    seq         {{seq}},         -- with its event's id, this makes the delivery's id
    event_seq   BIGINT NOT NULL,
    endpoint_id {{key}} NOT NULL,
    status      {{key}} NOT NULL,
    priority    BIGINT NOT NULL, -- 1 for a prompt, 2 for a first attempt, 3 for a retry
    due_at      BIGINT NOT NULL, -- of the next attempt, while pending
    planned_at  BIGINT,          -- of the next attempt by the retry schedule, which due_at may be ahead of
    failures    BIGINT NOT NULL, -- since it last became pending
    charged     BIGINT NOT NULL  -- those failures that used up the retry schedule
);
CREATE INDEX deliveries_by_event ON deliveries (event_seq);
CREATE INDEX deliveries_by_endpoint ON deliveries (endpoint_id, seq);
CREATE INDEX deliveries_pending ON deliveries (endpoint_id, priority, due_at) WHERE status = 'pending';
CREATE INDEX deliveries_unsent ON deliveries (seq) WHERE status IN ('failed', 'skipped');
CREATE INDEX deliveries_unsent_by_endpoint ON deliveries (endpoint_id, seq) WHERE status IN ('failed', 'skipped');

CREATE TABLE attempts (
    delivery_seq BIGINT NOT NULL,
    started_at   BIGINT NOT NULL,
    duration     BIGINT NOT NULL,
    status       BIGINT NOT NULL,
    error        TEXT NOT NULL,
    reply        TEXT NOT NULL,
    PRIMARY KEY (delivery_seq, started_at)
) {{clustered}};

CREATE TABLE questions (
    seq         {{seq}},         -- that of its on_clarify or on_approval event
    id          {{key}} NOT NULL UNIQUE,
    status      {{key}} NOT NULL,
    session_id  {{key}} NOT NULL,
    group_key   {{key}} NOT NULL,
    ref         {{key}} NOT NULL,
    lease       BIGINT NOT NULL,
    expires_at  BIGINT,
    deadline    BIGINT,          -- while pending, the earlier of its expiry and its lease's end
    settled_seq BIGINT,          -- that of its resolved event
    settled_at  BIGINT,
    search      TEXT NOT NULL,
    document    {{bytes}} NOT NULL -- JSON, as the API shows it
);
CREATE INDEX questions_by_status ON questions (status, seq);
CREATE INDEX questions_by_session ON questions (session_id, seq);
CREATE INDEX questions_by_group ON questions (group_key, seq);
CREATE INDEX questions_by_ref ON questions (ref, seq);
CREATE INDEX questions_by_deadline ON questions (deadline) WHERE deadline IS NOT NULL;
CREATE INDEX questions_by_settling ON questions (settled_seq) WHERE settled_seq IS NOT NULL;
CREATE INDEX questions_by_age ON questions (settled_at) WHERE settled_at IS NOT NULL;

-- A question's lease lasts until its last hold ends.
CREATE TABLE holds (
    question_id {{key}} NOT NULL,
    holder      {{key}} NOT NULL,
    ends_at     BIGINT NOT NULL,
    PRIMARY KEY (question_id, holder)
) {{clustered}};

CREATE TABLE tokens (
    seq        {{seq}},
    id         {{key}} NOT NULL UNIQUE,
    hash       {{bytes}} NOT NULL UNIQUE,
    name       TEXT NOT NULL,
    role       TEXT NOT NULL,
    plugin     TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    revoked_at BIGINT
);

-- Sign-in links and browser sessions.
CREATE TABLE passes (
    hash       {{bytes}} PRIMARY KEY,
    token_id   TEXT NOT NULL,
    next       TEXT NOT NULL,
    expires_at BIGINT NOT NULL
) {{clustered}};
