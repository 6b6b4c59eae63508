import pytest


def upload(api, name, text, **options):
    return api.post("/v1/imports", params={"name": name, **options}, content=text).json()


def stored(api):
    return sorted(event["text"] for event in api.get("/v1/events").json()["items"])


@pytest.mark.parametrize("names", [("notes.md", "notes.md"), ("a?.md", "a*.md")])
def test_uploaded_notes_of_one_name_both_stay(api, names):
    for name, topic in zip(names, ("bees", "boats"), strict=True):
        assert upload(api, name, f"# By\nAna\n# About\n{topic}")["removed"] == 0
    assert stored(api) == ["About\nbees", "About\nboats", "By\nAna"]


def test_an_upload_replaces_on_the_users_word_and_only_under_its_exact_name(api):
    upload(api, "a?.md", "Old.")
    upload(api, "a*.md", "Other.")
    assert upload(api, "a?.md", "New.", replace="on")["removed"] == 1
    assert stored(api) == ["New.", "Other."]
