"""The form in which a text's terms are stored and looked up."""

from app.log.keys import Keys
from domain.knowledge.passages import counted_terms
from domain.search.term_hashes import TermHasher


class Keywords:
    def __init__(self, keys: Keys) -> None:
        self._hasher = TermHasher(keys.digest("knowledge terms", b""))

    def of(self, text: str) -> bytes:
        """Little-endian 32-bit hashes, each as often as its term counts."""
        return self._hasher.hashes(counted_terms(text)).astype("<u4").tobytes()
