"""A person's threads, and the work in them."""

from app.api.threads import activity, files, messages, pending, runs, threads

routers = [module.router for module in (threads, activity, runs, messages, files, pending)]
