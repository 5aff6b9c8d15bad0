"""Searches the web through SearXNG or Tavily, whose replies have the same shape."""

import httpx
from msgspec import DecodeError, Struct, json

from app.configuration.catalogue import Catalogue
from app.outbound import body_of, open_client
from domain.errors import Conflict, Unavailable
from domain.tools.web_search import WebSearch

MAX_HITS = 8
_MAX_REPLY_BYTES = 8 << 20
_ADVICE = {
    401: "Its API key is wrong.",
    403: "Its API key is wrong, or SearXNG does not have json among its search.formats.",
    429: "It is being asked too often.",
}


class Hit(Struct):
    url: str | None = None
    title: str | None = None
    content: str | None = None


class _Reply(Struct):
    results: list[Hit]


class Web:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue

    @property
    def configured(self) -> bool:
        return self._catalogue.only(WebSearch).value.url is not None

    async def search(self, query: str) -> list[Hit]:
        service = self._catalogue.only(WebSearch).value
        if service.url is None:
            raise Conflict("web_search.off", "Web search is not set up.")
        address = service.url.rstrip("/").removesuffix("/search") + "/search"
        headers = {"authorization": f"Bearer {service.api_key.strip()}"} if service.api_key else {}
        try:
            async with await open_client(service.ca_certificate, headers) as client:
                if service.provider == "tavily":
                    request = client.stream("POST", address, json={"query": query, "max_results": MAX_HITS})
                else:
                    request = client.stream("POST", address, data={"q": query, "format": "json"})
                async with request as response:
                    if (status := response.status_code) != httpx.codes.OK:
                        why = f"The search service answered with status {status}. {_ADVICE.get(status, '')}"
                        raise Unavailable("web_search.failed", why.strip())
                    reply = json.decode(await body_of(response, _MAX_REPLY_BYTES), type=_Reply)
        except httpx.InvalidURL:
            raise Unavailable("web_search.unreachable", "The search service's address is not valid.") from None
        except httpx.HTTPError:
            raise Unavailable("web_search.unreachable", "The search service did not answer.") from None
        except DecodeError:
            raise Unavailable("web_search.failed", "The search service's reply is not a list of results.") from None
        return [hit for hit in reply.results if hit.url][:MAX_HITS]
