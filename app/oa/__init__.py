"""The organisation's document system (OA), reached through WebDAV."""
