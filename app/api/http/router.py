"""The router that every group of routes uses."""

from typing import Self

import litestar


class Router(litestar.Router):
    """Mount each one once. Litestar would copy it at every level, which takes a sixth of the server's start."""

    def __deepcopy__(self, _: object) -> Self:
        return self
