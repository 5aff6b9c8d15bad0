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

-- Recent uses of what is limited to a rate. A key is a keyed hash of what was used, and by whom or from where.
create table rate_uses (
    position bigint generated always as identity primary key,
    key uuid not null,
    node uuid,        -- set where nodes count in memory, and tell each other through this table
    at timestamptz not null
);
create index on rate_uses (key, at);

-- Records a use of every key, unless one has reached its limit, which may be null. Then it names the wait and that limit.
-- Under the lock, counts are exact and positions are in commit order.
create function record_uses(
    by_node uuid, keys uuid[], limits integer[], window_s float8,
    out positions bigint[], out wait_s float8, out reached integer
) language plpgsql as $$
begin
    perform set_config('synchronous_commit', 'off', true);  -- or each caller would wait for the others' flushes
    perform pg_advisory_xact_lock(1819239027, 4);
    select extract(epoch from oldest.at - clock_timestamp()) + window_s, most into wait_s, reached
    from unnest(keys, limits) as wanted (key, most), lateral (
        select at from rate_uses where key = wanted.key and most is not null order by at desc offset most - 1 limit 1
    ) as oldest
    order by 1 desc limit 1;
    if coalesce(wait_s, 0) <= 0 then
        with added as (
            insert into rate_uses (key, node, at) select unnest(keys), by_node, clock_timestamp() returning position
        ) select array_agg(position) into positions from added;
    end if;
end $$;
