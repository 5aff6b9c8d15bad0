"""Views of the log. Each module turns events into rows, and holds the SQL that reads them.

Rows hold metadata and pointers into the log, never content. These views are made from the clear parts of
events alone, so erasure leaves nothing in them to remove.
"""

from projections import artifacts, audit_log, configuration, model_calls, runs, threads, transcript
from projections.tables import Projection

VIEWS = Projection("views", (threads, transcript, runs, model_calls, artifacts, configuration, audit_log))
