"""The adapter for OpenAI-compatible chat completions."""

from app.models.openai.request import address, encode, frame
from app.models.openai.stream import reader

__all__ = ["address", "encode", "frame", "reader"]
