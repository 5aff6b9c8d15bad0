"""Signing in, and what belongs to the caller's own account."""

from app.api.account import auth, mcp_credentials, memories, own_data

routers = [module.router for module in (auth, memories, mcp_credentials, own_data)]
