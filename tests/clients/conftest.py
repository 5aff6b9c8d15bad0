import base64
import io

import pytest
from PIL import Image


@pytest.fixture
def agent(server, user, model):
    model_id = server.new_model(model, images=True)
    return user.create("/agents", name="文书", system_prompt="You are a clerk.", model_id=model_id)


@pytest.fixture
def picture():
    Image.new("RGB", (8, 8), "red").save(file := io.BytesIO(), "PNG")
    return base64.b64encode(file.getvalue()).decode()
