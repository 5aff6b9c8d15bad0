"""Assembles the routes into one application."""

from importlib.metadata import version
from typing import Any

from litestar import Litestar
from litestar.datastructures import State
from litestar.handlers import HTTPRouteHandler
from litestar.openapi import OpenAPIConfig
from litestar.openapi.plugins import JsonRenderPlugin
from litestar.openapi.spec import Components, SecurityScheme

from app.api import account, admin, agents, audit, health, knowledge, names, oa, threads, usage
from app.api.http import problems
from app.api.http.call import Call, guard
from app.api.http.open_streams import OpenStreams
from app.api.http.refusals import audit_refusal
from app.api.http.router import Router
from app.api.http.shedding import Capacity, Shedder
from app.api.pages import pages_router
from app.api.standard import agui, completions
from app.node import Node

MAX_BODY_BYTES = 8 << 20


def create_app(node: Node, streams: OpenStreams) -> Litestar:
    shed = Shedder(lambda: len(streams.followers), lambda: node.log.writer.backlog, Capacity()).middleware
    api = Router(
        "/api/v1",
        route_handlers=[
            *(router for area in (account, threads, agents, knowledge, admin, audit) for router in area.routers),
            *(module.router for module in (agui, oa, usage, names)),
        ],
        before_request=guard,
        middleware=[shed],
    )
    openai = Router(problems.OPENAI_PATH, route_handlers=[completions.router], before_request=guard, middleware=[shed])
    return Litestar(
        [api, openai, health.router, pages_router()],
        state=State({"node": node, "streams": streams}),
        request_class=Call,
        request_max_body_size=MAX_BODY_BYTES,
        exception_handlers={Exception: problems.respond},
        after_exception=[audit_refusal],
        logging_config=None,
        openapi_config=OpenAPIConfig(
            "Lobster",
            version("lobster"),
            description="Errors are `application/problem+json` with a stable `code`.",
            path="/api",
            render_plugins=[JsonRenderPlugin(path="/openapi.json")],
            components=Components(security_schemes={"token": SecurityScheme("http", scheme="bearer")}),
            security=[{"token": []}],
            use_handler_docstrings=True,
            operation_id_creator=_operation_id,
        ),
    )


def _operation_id(handler: HTTPRouteHandler, *_: Any) -> str:
    return handler.name or handler.handler_name
