-- Tamper evidence. Nothing here is trusted: it is signed, or checked against something that is.

-- The latest signed checkpoint, and the outcome of the latest verification.
create table statements (
    label text primary key,
    line text not null
);

-- The roots of the Merkle tree's whole subtrees of 256 events or more. Smaller ones are computed when needed.
create table subtrees (
    start bigint,
    height smallint,
    hash bytea not null,
    primary key (start, height)
);

create index events_of_erasure on events (notification_id) where topic = 'stream.erased.v1';

-- What each syslog receiver has been sent. A node that is sending holds the row until `claimed_until`.
create table syslog_cursors (
    receiver_id uuid primary key,
    position bigint not null default 0,
    checkpoint bigint not null default 0,
    claimed_until timestamptz not null
);
