-- What sign-in keeps outside the log, because it is replaced or expires.

-- Sessions and API tokens. No row holds a credential: those are signed with a key that is not in the database.
create table sessions (
    id uuid primary key,
    position bigint generated always as identity,
    user_id uuid not null,
    generation bigint not null,
    method text not null,
    name bytea,       -- an API token's, sealed with its owner's key
    scopes text[],    -- an API token's
    rotation integer not null default 0,
    rotated_at timestamptz not null default now(),
    created_at timestamptz not null default now(),
    expires_at timestamptz not null,
    ended_at timestamptz
);
create index on sessions (user_id);
create index on sessions (ended_at) where ended_at is not null;

-- When each directory is next read. The node that moves the time on does the work.
create table directory_syncs (
    directory_id uuid primary key,
    started_at timestamptz not null
);

create table api_calls (
    position bigint generated always as identity primary key,
    at timestamptz not null,
    user_id uuid,
    method text not null,
    route text,
    status smallint,
    duration_ms real not null
);
create index on api_calls (user_id, position);
create index on api_calls using brin (at);
