-- The log, and the few tables that cannot be derived from it. Views are not here: see `projections`.

-- The first five columns are those that the `eventsourcing` library reads.
create table events (
    notification_id bigint primary key,
    originator_id uuid not null,
    originator_version bigint not null,
    topic text not null,
    state bytea not null,
    hash bytea not null,
    unique (originator_id, originator_version)
);
alter table events alter state set storage external;  -- ciphertext does not compress
create index events_of_configuration on events (notification_id) where topic like 'configuration.%';

create function refuse_change() returns trigger language plpgsql as $$
begin
    raise exception 'the log is append-only: % is refused', tg_op;
end $$;

create trigger events_are_immutable before update or delete or truncate on events
    for each statement execute function refuse_change();

-- Each stream's key, wrapped by the master key. Deleting the row erases the stream's content.
create table stream_keys (
    originator_id uuid primary key,
    wrapped bytea not null
);

-- The key for keyed hashes, wrapped by the master key. Unwrapping it proves that the master key is right.
create table root_key (
    only_row boolean primary key default true check (only_row),
    wrapped bytea not null
);

-- The reply in progress, in sealed pieces. `start` counts characters.
create table drafts (
    originator_id uuid,
    start integer,
    sealed bytea not null,
    primary key (originator_id, start)
) with (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000);

-- Password hashes and API keys, sealed with their stream's key.
create table secrets (
    originator_id uuid,
    name text,
    sealed bytea not null,
    primary key (originator_id, name)
);

-- How far each projection has come, for each fingerprint of its tables that a node has used lately.
create table projectors (
    name text,
    layout text,
    position bigint not null,
    used_at timestamptz not null default now(),
    primary key (name, layout)
);
