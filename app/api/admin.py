"""What administrators manage. No route here shows a conversation."""

from litestar import Router

from app.api import erasure, metadata, models, people, transfer
from app.api.call import ADMIN
from app.api.configuration import Resource
from domain.models import Model
from domain.settings import Settings

router = Router(
    "/admin",
    route_handlers=[
        Resource(Model).router("/models"),
        models.router,
        Resource(Settings).router("/settings"),
        people.router,
        transfer.router,
        erasure.router,
        metadata.router,
    ],
    opt=ADMIN,
    tags=["Administration"],
)
