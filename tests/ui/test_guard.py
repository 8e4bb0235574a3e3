import httpx
import pytest


@pytest.mark.parametrize("path", ["/gradio_api/queue/join", "/gradio_api/upload"])
@pytest.mark.parametrize(
    "headers",
    [{"Origin": "http://127.0.0.1:9"}, {"Origin": "null"}, {"Host": "other.test"}, {"Sec-Fetch-Site": "same-site"}],
)
def test_another_page_cannot_call_or_upload(server, path, headers):
    assert httpx.post(server + path, headers=headers, json={}).status_code == 403


def test_routes_that_the_page_does_not_use_are_closed(server):
    assert httpx.get(f"{server}/gradio_api/file={server}/config").status_code == 403
    assert httpx.post(f"{server}/gradio_api/run/send", json={}).status_code == 403


def test_the_page_may_load_nothing_from_elsewhere(server):
    assert httpx.get(server).headers["content-security-policy"].startswith("default-src 'self'")


def test_it_listens_on_one_address_only(server):
    with pytest.raises((httpx.ConnectError, httpx.ConnectTimeout)):
        httpx.get(server.replace("127.0.0.1", "127.0.0.2"), timeout=2)
