"""The parts of identity, put together."""

from app.configuration.catalogue import Catalogue
from app.identity.accounts import Accounts
from app.identity.api_calls import ApiCalls
from app.identity.directory_sync import DirectorySync
from app.identity.gate import Gate
from app.identity.linked_accounts import LinkedAccounts
from app.identity.roster import Roster
from app.identity.sessions import Sessions
from app.identity.sign_in import SignIn
from app.log.audit import Audit
from app.log.log import Log
from app.rates import QuickRate, Uses
from app.tasks import Tasks
from app.views.projector import Projector


class Identity:
    def __init__(self, log: Log, views: Projector, catalogue: Catalogue, audit: Audit, uses: Uses) -> None:
        self.sessions = Sessions(log)
        self.gate = Gate(catalogue, self.sessions)
        self.accounts = Accounts(catalogue, log.keys)
        self.roster = Roster(log)
        linked = LinkedAccounts(catalogue, self.sessions, audit, log.keys)
        self.sign_in = SignIn(self.gate, linked, audit, uses)
        self.directory_sync = DirectorySync(log, views, linked)
        self.api_calls = ApiCalls(log.pool, catalogue)
        self.audited_refusals = QuickRate(uses, "audit.flooded", "More than {limit} refusals in a minute.")

    def start(self, tasks: Tasks) -> None:
        tasks.every(1, self.api_calls.write)
        tasks.every(30, self.directory_sync.run_due)
        tasks.every(3600, self.api_calls.forget_expired)
        tasks.every(3600, self.sessions.forget_expired)
