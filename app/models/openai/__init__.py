"""The adapter for OpenAI-compatible chat completions."""

from app.models.adapter import Adapter
from app.models.openai import request, stream

ADAPTER = Adapter("/chat/completions", "/models", request.fields, request.encode, stream.reader)
