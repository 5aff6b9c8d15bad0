"""The form in which a text's terms are stored and looked up."""

import struct
from uuid import UUID

from app.log.keys import Keys
from domain.knowledge.passages import counted_terms
from domain.search.term_hashes import TermHasher

_SCOPE = UUID(int=0)
"""One for all bases, since these hashes are stored only under their document's seal."""


class Keywords:
    def __init__(self, keys: Keys) -> None:
        self._hasher = TermHasher(keys.digest)

    def of(self, text: str) -> bytes:
        """Little-endian 32-bit hashes, each as often as its term counts."""
        hashes = self._hasher.hashes(_SCOPE, counted_terms(text))
        return struct.pack(f"<{len(hashes)}i", *hashes)
