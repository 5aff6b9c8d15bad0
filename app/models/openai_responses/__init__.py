"""The adapter for OpenAI's Responses, which its current models need to combine tools with reasoning."""

from app.models.adapter import Adapter
from app.models.openai_responses import request, stream

ADAPTER = Adapter("/responses", "/models", request.fields, request.encode, stream.reader)
