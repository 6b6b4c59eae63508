import pytest
from fastapi.testclient import TestClient

from keepsay._adapters.web.app import create_app
from keepsay._adapters.web.gate import Rules
from tests.support.serving import AUTHORIZED, TOKEN


@pytest.fixture
def connect(file_memory):
    def client(**rules):
        return TestClient(create_app(file_memory, Rules(token=TOKEN, **rules)), "http://localhost", headers=AUTHORIZED)

    return client


@pytest.fixture
def api(connect):
    return connect()
