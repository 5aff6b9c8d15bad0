"""A person's threads, and the work in them."""

from app.api.threads import activity, export, files, messages, pending, runs, threads

routers = [module.router for module in (threads, activity, runs, messages, export, files, pending)]
