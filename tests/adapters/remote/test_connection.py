import asyncio
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import httpx
import pytest
from pydantic import BaseModel

import keepsay
from keepsay import InputError, StoreError
from keepsay._adapters.remote import connection
from tests.support.serving import AUTHORIZED, TOKEN


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr(connection, "time", SimpleNamespace(sleep=taken.append))
    return taken


@pytest.fixture
def faults():
    """What befalls the next requests: "lost" loses the answer of one that was done, and a status turns one away."""
    return []


@pytest.fixture
def shaky(url, user, faults):
    class Proxy(BaseHTTPRequestHandler):
        def relay(self):
            body, fault = self.rfile.read(int(self.headers.get("content-length", 0))), faults and faults.pop(0)
            answer = httpx.Response(fault) if isinstance(fault, int) else None
            answer = answer or onward.request(self.command, self.path, content=body, headers=dict(self.headers))
            if fault != "lost":
                self.send_response_only(answer.status_code)
                if fault == 429:
                    self.send_header("Retry-After", "7")
                self.end_headers()
                self.wfile.write(answer.content)

        do_GET = do_POST = relay  # noqa: N815

    with httpx.Client(base_url=url) as onward, ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.01,)).start()
        try:
            with keepsay.connect(f"http://127.0.0.1:{proxy.server_port}", TOKEN, user) as memory:
                yield memory
        finally:
            proxy.shutdown()


def test_a_write_whose_answer_is_lost_is_stored_once(shaky, faults, pauses):
    faults += ["lost", 503, 429, "lost"]
    first, second = shaky.add("A heron"), shaky.add("A heron")
    faults += ["lost", 502]
    assert shaky.events().items == [first, second]
    assert (len(pauses), pauses[2]) == (6, 7)


def test_what_could_do_harm_twice_is_repeated_only_if_it_was_turned_away(shaky, faults):
    shaky.add("A heron", session="a")
    faults += [429]
    assert shaky.forget(session="a") == 1
    faults += ["lost", "never reached"]
    with pytest.raises(StoreError, match="may have been done"):
        shaky.forget(session="a")
    assert faults == ["never reached"]


def test_a_server_that_is_not_there(pauses):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        with pytest.raises(StoreError, match="Cannot reach"):
            keepsay.connect(f"http://127.0.0.1:{unanswered.getsockname()[1]}", TOKEN, retries=2)
        asyncio.run(keepsay.connect_async(f"http://127.0.0.1:{unanswered.getsockname()[1]}", TOKEN).close())
    assert len(pauses) == 2


@pytest.mark.parametrize(
    ("address", "token"),
    [("localhost:1", "t"), ("http://a:hunter2@localhost", "t"), (None, "t"), ("", None), ("", "é")],
)
def test_a_bad_address_or_token_is_refused_before_any_request(url, address, token):
    with pytest.raises(InputError) as raised:
        keepsay.connect(url if address == "" else address, token)
    assert "hunter2" not in str(raised.value)


def test_keys(url, user, new_key):
    with pytest.raises(PermissionError, match="does not know this token"):
        keepsay.connect(url, "wrong")
    with keepsay.connect(url, new_key("write")) as writer, keepsay.connect(url, new_key("read")) as reader:
        writer.add("A heron")
        assert (reader.user, reader.search("heron")[0].text) == (user, "A heron")
        for refused in (lambda: writer.search("heron"), lambda: reader.for_user("bo").search("heron")):
            with pytest.raises(PermissionError) as raised:
                refused()
            assert isinstance(raised.value, StoreError)
    with pytest.raises(StoreError, match="closed"):
        reader.status()


def test_the_awaited_form(url, user, monkeypatch):
    monkeypatch.setenv("KEEPSAY_TOKEN", TOKEN)

    async def work():
        async with keepsay.connect_async(url) as served:
            memory = served.for_user(user)
            await asyncio.gather(*(memory.add(f"The boat is in berth {n}.") for n in range(10)))
            assert (served.user, (await memory.status()).events) == ("default", 10)
            assert await memory.core.set("human", "Sails.") == "Sails."
            assert (await (await memory.task("Moor")).grow("look")).action == "look"
            assert "berth" in "".join([piece async for piece in await memory.chat("Where is the boat?")])
            with pytest.raises(keepsay.NotFoundError):
                await memory.get("z" * 20)

    asyncio.run(work())


def test_users_limits_and_shared_memory(url, user, remote):
    team = remote.for_user(f"{user} team")
    team.add("A heron")
    with keepsay.connect(url, TOKEN, user, shared=[team.user]) as both:
        assert [hit.user for hit in both.search("heron")] == [team.user]
        assert both.for_user(user, shared=[]).search("heron") == []
    assert team.limits(quota={"events": 1, "size": None}).quota == team.limits().quota == {"events": 1, "size": None}
    with pytest.raises(keepsay.QuotaError):
        team.add("Another")
    assert [(each.name, each.size) for each in remote.users(limit=1, after=user)] == [(team.user, 7)]
    assert remote.delete_user(team.user) == 1


def test_for_user_reads_only_the_shared_memories_that_it_names(url, user, remote):
    remote.for_user(team := f"{user} team").add("A heron")
    wanted = {"user": user, "shared": {team: "read"}}
    with keepsay.connect(url, httpx.post(f"{url}/v1/keys", json=wanted, headers=AUTHORIZED).json()["token"]) as member:
        assert (len(member.search("heron")), member.for_user(user).search("heron")) == (1, [])


def test_instructions_and_record_types_reach_each_user_who_is_written_for(url, user, remote):
    class Order(BaseModel):
        number: str

    def steering(name):
        profile = remote.for_user(name).profile()
        return profile.instructions, [shape["title"] for shape in profile.record_types]

    with keepsay.connect(url, TOKEN, user, instructions="Keep sizes.", record_types=[Order]) as shop:
        customer = shop.for_user(f"{user} customer")
        customer.search("size")
        assert steering(customer.user) == ("", [])
        for undo in (lambda: customer.forget(everything=True), lambda: shop.delete_user(customer.user), lambda: None):
            customer.add("I take size 38.")
            assert steering(customer.user) == ("Keep sizes.", ["Order"])
            undo()
        shop.profile(instructions="Keep colours.")
        shop.add("I like green.")
        assert steering(user) == ("Keep colours.", ["Order"])
