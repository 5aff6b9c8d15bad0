"""Prints the OpenAPI document, from which the web pages take their types. It needs no database."""

import sys
from typing import cast

from msgspec import json

from app.api.application import create_app
from app.api.http.open_streams import OpenStreams
from app.node import Node

if __name__ == "__main__":
    app = create_app(cast(Node, None), OpenStreams())  # only a request would use the node
    sys.stdout.buffer.write(json.encode(app.openapi_schema.to_schema()))
