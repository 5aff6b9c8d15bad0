"""Views of the log. Each module turns events into rows, and holds the SQL that reads them.

Rows hold metadata and pointers into the log, never content. `VIEWS` is made from the clear parts of events alone, so
erasure leaves nothing in it to remove. `SEARCH` holds keyed hashes of words, and removes them at an erasure.
"""

from projections import (
    audit_log,
    configuration,
    erasures,
    feedback,
    file_versions,
    files,
    holdings,
    holds,
    knowledge_documents,
    knowledge_parts,
    model_calls,
    pending_requests,
    rewinds,
    runs,
    search,
    submissions,
    threads,
    tool_calls,
    transcript,
    usage,
)
from projections.tables import Projection

VIEWS = Projection(
    "views",
    (
        threads,
        transcript,
        rewinds,
        feedback,
        runs,
        model_calls,
        usage,
        tool_calls,
        pending_requests,
        files,
        file_versions,
        configuration,
        submissions,
        audit_log,
        holdings,
        holds,
        erasures,
        knowledge_documents,
        knowledge_parts,
    ),
    reported=(holdings, runs, model_calls, tool_calls, pending_requests, feedback, erasures),
)
SEARCH = Projection("search", (threads,), content_views=(search,), aliases={"searched_threads": threads})
"""It has its own copy of `threads`, so that a search joins tables that are at one position."""
PROJECTIONS = (VIEWS, SEARCH)
