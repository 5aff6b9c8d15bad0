"""Agents, and the tools and skills that they can be given."""

from app.api.agents import agents, skills, tool_choices

routers = [module.router for module in (agents, tool_choices, skills)]
