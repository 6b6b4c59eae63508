import pytest


@pytest.fixture(params=["sqlite", "postgres"])
def store(request):
    """These tests are about making and opening stores, so neither has tables yet."""
    if request.param == "sqlite":
        return request.getfixturevalue("file_store")
    return request.getfixturevalue("postgres").new_database()
