"""Knowledge bases and their documents."""

from app.api.knowledge import bases, documents

routers = [module.router for module in (bases, documents)]
