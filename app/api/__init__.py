"""The HTTP interface: thin Litestar handlers, server-sent events, and the web pages."""
