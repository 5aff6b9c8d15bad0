-- The one way into the log: a batch of appends in one call, and so in one commit.

create type new_event as (topic text, state bytea, hash bytea);
create type new_secret as (name text, sealed bytea);  -- a null value removes the secret

create type stream_change as (
    stream uuid,
    version bigint,         -- the head on which the change was decided
    hash bytea,
    events new_event[],
    new_key bytea,
    destroys_key boolean,
    draft_length integer,   -- if set, the draft must end here; then `piece` extends it, or else it is closed
    piece bytea,
    secrets new_secret[]
);

create type append as (changes stream_change[]);

create function change_fits(change stream_change) returns boolean language plpgsql as $$
begin
    return change.hash is not distinct from (
        select hash from events where originator_id = change.stream order by originator_version desc limit 1
    ) and (change.draft_length is null or not exists (
        select from drafts where originator_id = change.stream and start >= change.draft_length
    ));
end $$;

-- A writer that lost its connection sends the same bytes again. Finding them here is success.
create function change_is_stored(change stream_change) returns boolean language sql as $$
    select exists (
        select from events
        where originator_id = change.stream and originator_version = change.version + 1
            and hash = (change.events[1]).hash
    ) or exists (
        select from drafts
        where originator_id = change.stream and start = change.draft_length and sealed = change.piece
    )
$$;

create function store_change(change stream_change, head bigint) returns bigint language plpgsql as $$
begin
    if change.new_key is not null then
        insert into stream_keys values (change.stream, change.new_key);
    end if;
    if cardinality(change.events) > 0 then
        insert into events
        select head + n, change.stream, change.version + n, topic, state, hash
        from unnest(change.events) with ordinality as event (topic, state, hash, n);
    end if;
    if change.piece is not null then
        insert into drafts values (change.stream, change.draft_length, change.piece);
    elsif change.draft_length > 0 then
        delete from drafts where originator_id = change.stream;
    end if;
    if cardinality(change.secrets) > 0 then
        delete from secrets
        where originator_id = change.stream and name in (select name from unnest(change.secrets));
        insert into secrets
        select change.stream, name, sealed from unnest(change.secrets) where sealed is not null;
    end if;
    if change.destroys_key then
        delete from stream_keys where originator_id = change.stream;
        delete from drafts where originator_id = change.stream;
        delete from secrets where originator_id = change.stream;
    end if;
    return head + cardinality(change.events);
end $$;

-- Returns, for each append, whether it is in the log. One that does not fit fails alone.
--
-- The lock is held until the commit, so the log's order is the order of commits and a reader's cursor is one
-- number. This is a volatile function because each statement in one sees what was committed before it:
-- a plain statement would take its snapshot before it had the lock.
create function append_all(appends append[], hint text) returns boolean[]
language plpgsql volatile
set enable_seqscan = off  -- plans are cached, often while the tables are still empty
as $$
declare
    head bigint;
    one append;
    change stream_change;
    fits boolean;
    stored boolean[] := '{}';
begin
    perform pg_advisory_xact_lock(1819239027, 1);
    select coalesce(max(notification_id), 0) into head from events;
    foreach one in array appends loop
        fits := true;
        foreach change in array one.changes loop
            fits := fits and change_fits(change);
        end loop;
        if fits then
            foreach change in array one.changes loop
                head := store_change(change, head);
            end loop;
        else
            fits := change_is_stored(one.changes[1]);
        end if;
        stored := stored || fits;
    end loop;
    perform pg_notify('log', hint);
    return stored;
end $$;
