"""The hub's own client, against a stand-in transport: no socket is opened."""

import hashlib
import importlib

import huggingface_hub
import pytest

from paracore.errors import UserError
from paracore.pretrained.hub import FOLDER_VARIABLE, Trunk

FILES = ("config.json", "spiece.model", "model.safetensors")
CHECKSUMS = {file: hashlib.sha256(file.encode()).hexdigest() for file in FILES}
# The client's own build of httpx, whatever its name.
httpx = importlib.import_module(type(huggingface_hub.get_session()).__module__.partition(".")[0])


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """Call it with how the hub answers."""
    monkeypatch.delenv(FOLDER_VARIABLE, raising=False)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    monkeypatch.setattr("time.sleep", lambda seconds: None)

    def answering(answer):
        client = httpx.Client(transport=httpx.MockTransport(answer))
        monkeypatch.setattr("huggingface_hub.utils._http._GLOBAL_CLIENT_FACTORY", lambda: client)
        monkeypatch.setattr("huggingface_hub.utils._http._GLOBAL_CLIENT", client)
        monkeypatch.setattr(client, "close", lambda: None)

    return answering


def unreachable(request):
    raise httpx.ConnectError("no route", request=request)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (lambda _: httpx.Response(403, headers={"X-Error-Code": "GatedRepo"}), "is gated"),
        (lambda _: httpx.Response(404, headers={"X-Error-Code": "RepoNotFound"}), "no such model"),
        (lambda _: httpx.Response(503), r"down or busy \(HTTP 503\)"),
        (unreachable, "no connection"),
    ],
)
def test_each_failure_has_its_own_message(hub, answer, cause):
    hub(answer)
    with pytest.raises(UserError, match=f"{cause}.*--model=fast"):
        Trunk.record("maker/t5", "spiece.model")


def test_files_in_the_cache_under_any_commit_open_with_no_network(hub, tmp_path):
    hub(unreachable)
    snapshot = tmp_path / "models--maker--t5" / "snapshots" / ("a" * 40)
    snapshot.mkdir(parents=True)
    for file in FILES:
        (snapshot / file).write_text(file)
    assert Trunk.record("maker/t5", "spiece.model") == Trunk("maker/t5", "a" * 40, CHECKSUMS)
    pinned = Trunk("maker/t5", "b" * 40, CHECKSUMS)
    assert pinned.file("config.json") == snapshot / "config.json"
    (snapshot / "config.json").write_text("another model")
    with pytest.raises(UserError, match="no connection"):
        pinned.file("config.json")
