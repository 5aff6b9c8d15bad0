"""The adapter for Ollama's own protocol, the only one of its protocols that can set the size of the context."""

from app.models.adapter import Adapter
from app.models.framing import JsonLines
from app.models.ollama import request, stream

ADAPTER = Adapter("/api/chat", "/api/tags", request.fields, request.encode, stream.reader, framing=JsonLines)
