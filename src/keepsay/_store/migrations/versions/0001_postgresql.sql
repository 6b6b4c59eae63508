CREATE TABLE api_keys (
    hash TEXT NOT NULL,
    id TEXT NOT NULL,
    "user" TEXT,
    scopes TEXT NOT NULL,
    label TEXT,
    created_at BIGINT NOT NULL,
    CONSTRAINT api_keys_primary PRIMARY KEY (hash)
);

CREATE TABLE events (
    key BIGINT NOT NULL,
    user_id INTEGER NOT NULL,
    id TEXT COLLATE "C" NOT NULL,
    type TEXT NOT NULL,
    origin TEXT NOT NULL,
    sequence BIGINT NOT NULL,
    at BIGINT NOT NULL,
    utc_offset INTEGER NOT NULL,
    learned_at BIGINT NOT NULL,
    expires_at BIGINT,
    speaker TEXT,
    role TEXT NOT NULL,
    session TEXT,
    scope TEXT,
    source TEXT,
    batch TEXT,
    ref TEXT,
    ref_hash BIGINT,
    target TEXT COLLATE "C",
    superseded BOOLEAN NOT NULL,
    metadata TEXT,
    payload TEXT,
    text TEXT NOT NULL,
    CONSTRAINT events_primary PRIMARY KEY (key)
);
CREATE INDEX events_by_user_id_at ON events (user_id, at);
CREATE INDEX events_by_user_id_expires_at ON events (user_id, expires_at) WHERE expires_at IS NOT NULL;
CREATE INDEX events_by_user_id_ref_hash ON events (user_id, ref_hash) WHERE ref_hash IS NOT NULL;
CREATE INDEX events_by_user_id_session_at ON events (user_id, session, at);
CREATE INDEX events_by_user_id_target_type ON events (user_id, target, type) WHERE target IS NOT NULL;
CREATE UNIQUE INDEX events_by_user_id_id ON events (user_id, id);

CREATE TABLE imports (
    user_id INTEGER NOT NULL,
    id TEXT NOT NULL,
    at BIGINT NOT NULL,
    paths TEXT NOT NULL,
    finished BOOLEAN NOT NULL,
    CONSTRAINT imports_primary PRIMARY KEY (user_id, id)
);

CREATE TABLE model_usage (
    user_id INTEGER NOT NULL,
    day TEXT NOT NULL,
    counter TEXT NOT NULL,
    amount BIGINT NOT NULL,
    CONSTRAINT model_usage_primary PRIMARY KEY (user_id, day, counter)
);

CREATE TABLE names (
    key BIGINT NOT NULL,
    user_id INTEGER NOT NULL,
    id TEXT COLLATE "C" NOT NULL,
    words TEXT COLLATE "C" NOT NULL,
    spelling TEXT NOT NULL,
    sort SMALLINT NOT NULL,
    entity BIGINT NOT NULL,
    mentions INTEGER NOT NULL,
    CONSTRAINT names_primary PRIMARY KEY (key)
);
CREATE INDEX names_by_entity ON names (entity);
CREATE INDEX names_by_user_id_words ON names (user_id, words);
CREATE UNIQUE INDEX names_by_user_id_id ON names (user_id, id);

CREATE TABLE properties (
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    CONSTRAINT properties_primary PRIMARY KEY (name)
);

CREATE TABLE sync_cursors (
    user_id INTEGER NOT NULL,
    peer TEXT NOT NULL,
    last_key BIGINT NOT NULL,
    last_id TEXT NOT NULL,
    CONSTRAINT sync_cursors_primary PRIMARY KEY (user_id, peer)
);

CREATE TABLE topics (
    key BIGINT NOT NULL,
    user_id INTEGER NOT NULL,
    id TEXT COLLATE "C" NOT NULL,
    title TEXT NOT NULL,
    summary TEXT NOT NULL,
    parent BIGINT,
    named BIGINT NOT NULL,
    from_pack BOOLEAN NOT NULL,
    untidy BOOLEAN NOT NULL,
    CONSTRAINT topics_primary PRIMARY KEY (key)
);
CREATE INDEX topics_by_parent ON topics (parent);
CREATE INDEX topics_by_user_id_untidy ON topics (user_id, untidy);
CREATE UNIQUE INDEX topics_by_user_id_id ON topics (user_id, id);

CREATE TABLE users (
    id SERIAL NOT NULL,
    name TEXT NOT NULL,
    counter BIGINT DEFAULT '0' NOT NULL,
    epoch BIGINT DEFAULT '0' NOT NULL,
    profile TEXT,
    CONSTRAINT users_primary PRIMARY KEY (id),
    CONSTRAINT users_unique_name UNIQUE (name)
);

CREATE TABLE vault_audit (
    key BIGINT NOT NULL,
    user_id INTEGER NOT NULL,
    at BIGINT NOT NULL,
    action TEXT NOT NULL,
    item TEXT,
    detail TEXT,
    CONSTRAINT vault_audit_primary PRIMARY KEY (key)
);

CREATE TABLE vault_values (
    user_id INTEGER NOT NULL,
    id TEXT COLLATE "C" NOT NULL,
    type TEXT NOT NULL,
    sealed TEXT NOT NULL,
    CONSTRAINT vault_values_primary PRIMARY KEY (user_id, id)
);

CREATE TABLE aliases (
    alias_key BIGINT NOT NULL,
    name_key BIGINT NOT NULL,
    event_key BIGINT NOT NULL,
    user_id INTEGER NOT NULL,
    CONSTRAINT aliases_primary PRIMARY KEY (alias_key, name_key, event_key),
    CONSTRAINT aliases_alias_key_reference FOREIGN KEY(alias_key) REFERENCES names (key) ON DELETE CASCADE,
    CONSTRAINT aliases_name_key_reference FOREIGN KEY(name_key) REFERENCES names (key) ON DELETE CASCADE,
    CONSTRAINT aliases_event_key_reference FOREIGN KEY(event_key) REFERENCES events (key) ON DELETE CASCADE
);
CREATE INDEX aliases_by_event_key ON aliases (event_key);
CREATE INDEX aliases_by_name_key ON aliases (name_key);

CREATE TABLE borrowings (
    lender_key BIGINT NOT NULL,
    event_key BIGINT NOT NULL,
    user_id INTEGER NOT NULL,
    CONSTRAINT borrowings_primary PRIMARY KEY (lender_key, event_key),
    CONSTRAINT borrowings_lender_key_reference FOREIGN KEY(lender_key) REFERENCES events (key) ON DELETE CASCADE,
    CONSTRAINT borrowings_event_key_reference FOREIGN KEY(event_key) REFERENCES events (key) ON DELETE CASCADE
);
CREATE INDEX borrowings_by_event_key ON borrowings (event_key);

CREATE TABLE edits (
    event_key BIGINT NOT NULL,
    target TEXT COLLATE "C" NOT NULL,
    user_id INTEGER NOT NULL,
    restores BOOLEAN NOT NULL,
    successor TEXT COLLATE "C",
    said_at BIGINT NOT NULL,
    arrival BIGINT NOT NULL,
    CONSTRAINT edits_primary PRIMARY KEY (event_key, target),
    CONSTRAINT edits_event_key_reference FOREIGN KEY(event_key) REFERENCES events (key) ON DELETE CASCADE
);
CREATE INDEX edits_by_user_id_said_at ON edits (user_id, said_at);
CREATE INDEX edits_by_user_id_target ON edits (user_id, target);

CREATE TABLE file_parts (
    event_key BIGINT NOT NULL,
    user_id INTEGER NOT NULL,
    place BIGINT NOT NULL,
    CONSTRAINT file_parts_primary PRIMARY KEY (event_key),
    CONSTRAINT file_parts_event_key_reference FOREIGN KEY(event_key) REFERENCES events (key) ON DELETE CASCADE
);
CREATE INDEX file_parts_by_user_id_place ON file_parts (user_id, place);

CREATE TABLE filings (
    user_id INTEGER NOT NULL,
    record_id TEXT COLLATE "C" NOT NULL,
    event_key BIGINT NOT NULL,
    topic_key BIGINT NOT NULL,
    heading TEXT NOT NULL,
    filed BIGINT NOT NULL,
    flushed BIGINT NOT NULL,
    CONSTRAINT filings_primary PRIMARY KEY (user_id, record_id),
    CONSTRAINT filings_event_key_reference FOREIGN KEY(event_key) REFERENCES events (key) ON DELETE CASCADE,
    CONSTRAINT filings_topic_key_reference FOREIGN KEY(topic_key) REFERENCES topics (key) ON DELETE CASCADE
);
CREATE INDEX filings_by_event_key ON filings (event_key);
CREATE INDEX filings_by_topic_key ON filings (topic_key);
CREATE INDEX filings_by_user_id_flushed ON filings (user_id, flushed);

CREATE TABLE jobs (
    event_key BIGINT NOT NULL,
    stage TEXT NOT NULL,
    user_id INTEGER NOT NULL,
    set_aside BOOLEAN NOT NULL,
    available_at DOUBLE PRECISION NOT NULL,
    lease TEXT,
    attempts INTEGER NOT NULL,
    error TEXT,
    CONSTRAINT jobs_primary PRIMARY KEY (event_key, stage),
    CONSTRAINT jobs_event_key_reference FOREIGN KEY(event_key) REFERENCES events (key) ON DELETE CASCADE
);
CREATE INDEX jobs_by_user_id_stage_set_aside_event_key ON jobs (user_id, stage, set_aside, event_key);

CREATE TABLE passages (
    key BIGINT NOT NULL,
    user_id INTEGER NOT NULL,
    event_key BIGINT NOT NULL,
    record_key BIGINT,
    start INTEGER NOT NULL,
    stop INTEGER NOT NULL,
    words INTEGER NOT NULL,
    traits INTEGER NOT NULL,
    first_day INTEGER NOT NULL,
    last_day INTEGER NOT NULL,
    terms TEXT NOT NULL,
    wording TEXT,
    CONSTRAINT passages_primary PRIMARY KEY (key),
    CONSTRAINT passages_event_key_reference FOREIGN KEY(event_key) REFERENCES events (key) ON DELETE CASCADE
);
CREATE INDEX passages_by_event_key ON passages (event_key);
CREATE INDEX passages_by_record_key ON passages (record_key) WHERE record_key IS NOT NULL;

CREATE TABLE proposals (
    event_key BIGINT NOT NULL,
    user_id INTEGER NOT NULL,
    claims TEXT NOT NULL,
    CONSTRAINT proposals_primary PRIMARY KEY (event_key),
    CONSTRAINT proposals_event_key_reference FOREIGN KEY(event_key) REFERENCES events (key) ON DELETE CASCADE
);

CREATE TABLE proposed_links (
    event_key BIGINT NOT NULL,
    user_id INTEGER NOT NULL,
    links TEXT NOT NULL,
    CONSTRAINT proposed_links_primary PRIMARY KEY (event_key),
    CONSTRAINT proposed_links_event_key_reference FOREIGN KEY(event_key) REFERENCES events (key) ON DELETE CASCADE
);

CREATE TABLE records (
    key BIGINT NOT NULL,
    user_id INTEGER NOT NULL,
    id TEXT COLLATE "C" NOT NULL,
    event_key BIGINT NOT NULL,
    start INTEGER NOT NULL,
    stop INTEGER NOT NULL,
    trust INTEGER NOT NULL,
    kind TEXT NOT NULL,
    maker TEXT NOT NULL,
    subject TEXT NOT NULL,
    attribute TEXT NOT NULL,
    value TEXT NOT NULL,
    single_valued TEXT NOT NULL,
    positive BOOLEAN NOT NULL,
    sweeps BOOLEAN NOT NULL,
    fact BIGINT NOT NULL,
    said_at BIGINT NOT NULL,
    arrival BIGINT NOT NULL,
    slot BIGINT,
    replaces BIGINT,
    habit BIGINT,
    valid_from BIGINT,
    valid_until BIGINT,
    contests BIGINT,
    prominence INTEGER,
    repeats TEXT COLLATE "C",
    ended_by TEXT COLLATE "C",
    until BIGINT NOT NULL,
    until_arrival BIGINT NOT NULL,
    details TEXT NOT NULL,
    text TEXT NOT NULL,
    CONSTRAINT records_primary PRIMARY KEY (key),
    CONSTRAINT records_event_key_reference FOREIGN KEY(event_key) REFERENCES events (key) ON DELETE CASCADE
);
CREATE INDEX records_by_event_key ON records (event_key);
CREATE INDEX records_by_user_id_contests_said_at_arrival ON records (user_id, contests, said_at, arrival) WHERE contests IS NOT NULL;
CREATE INDEX records_by_user_id_ended_by ON records (user_id, ended_by) WHERE ended_by IS NOT NULL;
CREATE INDEX records_by_user_id_fact_until_until_arrival ON records (user_id, fact, until, until_arrival);
CREATE INDEX records_by_user_id_habit ON records (user_id, habit) WHERE habit IS NOT NULL;
CREATE INDEX records_by_user_id_kind_said_at_arrival ON records (user_id, kind, said_at, arrival) WHERE repeats IS NULL;
CREATE INDEX records_by_user_id_prominence_said_at_arrival ON records (user_id, prominence, said_at, arrival) WHERE prominence IS NOT NULL;
CREATE INDEX records_by_user_id_repeats ON records (user_id, repeats) WHERE repeats IS NOT NULL;
CREATE INDEX records_by_user_id_replaces_said_at_arrival ON records (user_id, replaces, said_at, arrival) WHERE replaces IS NOT NULL;
CREATE INDEX records_by_user_id_slot_until_until_arrival ON records (user_id, slot, until, until_arrival) WHERE slot IS NOT NULL;
CREATE INDEX records_by_user_id_subject_until ON records (user_id, subject, until) WHERE repeats IS NULL;
CREATE UNIQUE INDEX records_by_user_id_id ON records (user_id, id);

CREATE TABLE task_nodes (
    key BIGINT NOT NULL,
    user_id INTEGER NOT NULL,
    task TEXT COLLATE "C" NOT NULL,
    op TEXT NOT NULL,
    number INTEGER NOT NULL,
    abandoned_by INTEGER NOT NULL,
    since INTEGER,
    lane BIGINT NOT NULL,
    flagged_lane BIGINT,
    action_hash BIGINT,
    CONSTRAINT task_nodes_primary PRIMARY KEY (key),
    CONSTRAINT task_nodes_key_reference FOREIGN KEY(key) REFERENCES events (key) ON DELETE CASCADE
);
CREATE INDEX task_nodes_by_action_hash_abandoned_by ON task_nodes (action_hash, abandoned_by);
CREATE INDEX task_nodes_by_flagged_lane_abandoned_by_number ON task_nodes (flagged_lane, abandoned_by, number);
CREATE INDEX task_nodes_by_lane_abandoned_by_number ON task_nodes (lane, abandoned_by, number);
CREATE INDEX task_nodes_by_task_number ON task_nodes (task, number);
CREATE INDEX task_nodes_by_user_id_op_key ON task_nodes (user_id, op, key) WHERE number = 0;

CREATE TABLE topic_links (
    user_id INTEGER NOT NULL,
    name BIGINT NOT NULL,
    topic_key BIGINT NOT NULL,
    is_id BOOLEAN NOT NULL,
    CONSTRAINT topic_links_primary PRIMARY KEY (user_id, name),
    CONSTRAINT topic_links_topic_key_reference FOREIGN KEY(topic_key) REFERENCES topics (key) ON DELETE CASCADE
);
CREATE INDEX topic_links_by_topic_key ON topic_links (topic_key);

CREATE TABLE vault_mentions (
    event_key BIGINT NOT NULL,
    id TEXT COLLATE "C" NOT NULL,
    user_id INTEGER NOT NULL,
    caption TEXT NOT NULL,
    sensitivity TEXT,
    CONSTRAINT vault_mentions_primary PRIMARY KEY (event_key, id),
    CONSTRAINT vault_mentions_event_key_reference FOREIGN KEY(event_key) REFERENCES events (key) ON DELETE CASCADE
);
CREATE INDEX vault_mentions_by_user_id_id ON vault_mentions (user_id, id);

CREATE TABLE causes (
    cause BIGINT NOT NULL,
    effect BIGINT NOT NULL,
    cause_start INTEGER NOT NULL,
    effect_start INTEGER NOT NULL,
    cause_stop INTEGER NOT NULL,
    effect_stop INTEGER NOT NULL,
    user_id INTEGER NOT NULL,
    percent SMALLINT NOT NULL,
    CONSTRAINT causes_primary PRIMARY KEY (cause, effect, cause_start, effect_start),
    CONSTRAINT causes_cause_reference FOREIGN KEY(cause) REFERENCES passages (key) ON DELETE CASCADE,
    CONSTRAINT causes_effect_reference FOREIGN KEY(effect) REFERENCES passages (key) ON DELETE CASCADE
);
CREATE INDEX causes_by_effect ON causes (effect);

CREATE TABLE mentions (
    name_key BIGINT NOT NULL,
    at BIGINT NOT NULL,
    passage_key BIGINT NOT NULL,
    user_id INTEGER NOT NULL,
    sort SMALLINT NOT NULL,
    CONSTRAINT mentions_primary PRIMARY KEY (name_key, at, passage_key),
    CONSTRAINT mentions_name_key_reference FOREIGN KEY(name_key) REFERENCES names (key) ON DELETE CASCADE,
    CONSTRAINT mentions_passage_key_reference FOREIGN KEY(passage_key) REFERENCES passages (key) ON DELETE CASCADE
);
CREATE INDEX mentions_by_passage_key ON mentions (passage_key);

CREATE TABLE similar_passages (
    later BIGINT NOT NULL,
    earlier BIGINT NOT NULL,
    user_id INTEGER NOT NULL,
    percent SMALLINT NOT NULL,
    CONSTRAINT similar_passages_primary PRIMARY KEY (later, earlier),
    CONSTRAINT similar_passages_later_reference FOREIGN KEY(later) REFERENCES passages (key) ON DELETE CASCADE,
    CONSTRAINT similar_passages_earlier_reference FOREIGN KEY(earlier) REFERENCES passages (key) ON DELETE CASCADE
);
CREATE INDEX similar_passages_by_earlier ON similar_passages (earlier);

CREATE TABLE vectors (
    key BIGINT NOT NULL,
    user_id INTEGER NOT NULL,
    passage_key BIGINT NOT NULL,
    vector halfvec NOT NULL,
    CONSTRAINT vectors_primary PRIMARY KEY (key),
    CONSTRAINT vectors_unique_passage_key UNIQUE (passage_key),
    CONSTRAINT vectors_passage_key_reference FOREIGN KEY(passage_key) REFERENCES passages (key) ON DELETE CASCADE
);

-- Each lexeme starts with its user's number, so that a search never reads another user's postings.
ALTER TABLE passages ADD COLUMN lexemes tsvector GENERATED ALWAYS AS (array_to_tsvector(
    string_to_array(user_id::text || ':' || replace(terms, ' ', ' ' || user_id::text || ':'), ' ')
)) STORED;

CREATE INDEX words ON passages USING gin (lexemes) WITH (fastupdate = off);
