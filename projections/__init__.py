"""Views of the log. Each module turns events into rows, and holds the SQL that reads them.

Rows hold metadata and pointers into the log, never content. `VIEWS` is made from the clear parts of events alone, so
erasure leaves nothing in it to remove. `SEARCH` holds sealed hashes of words, which an erasure removes.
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
    passages,
    pending_requests,
    rewinds,
    runs,
    segments,
    submissions,
    threads,
    tool_calls,
    transcript,
    usage,
)
from projections.projection import Projection, Views

VIEWS = Views(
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
SEARCH = Projection("search", (passages.TABLE, segments.TABLE))
PROJECTIONS = (VIEWS, SEARCH)
