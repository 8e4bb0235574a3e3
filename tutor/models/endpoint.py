"""A model behind an OpenAI-compatible server, such as Ollama or vLLM."""

import asyncio
import json
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Event

import httpx

from tutor.config import Settings
from tutor.errors import ModelError
from tutor.models.writers import MAX_NEW_TOKENS, Emit, IsStopped, Messages, streamed

_POLL_SECONDS = 0.05


class EndpointWriter:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def write(self, messages: Messages, stop: Event) -> Generator[str, None, None]:
        with ThreadPoolExecutor(1) as pool:
            yield from streamed(partial(self._write, messages), pool, stop)

    def _write(self, messages: Messages, emit: Emit, is_stopped: IsStopped) -> None:
        try:
            asyncio.run(self._until(is_stopped, messages, emit))
        except TimeoutError as error:
            raise self._error(f"did not finish within {self._settings.timeout:g} seconds (TUTOR_TIMEOUT)") from error
        except httpx.HTTPStatusError as error:
            status = f"{error.response.status_code} {error.response.reason_phrase}"
            raise self._error(f"answered {status}. Check TUTOR_ENDPOINT, TUTOR_MODEL and TUTOR_API_KEY") from error
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise self._error("could not be reached. Check that it is running") from error
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise self._error("did not answer as an OpenAI-compatible server does") from error

    async def _until(self, is_stopped: IsStopped, messages: Messages, emit: Emit) -> None:
        """Cancelling closes the connection, which makes the server stop too, even before its first word."""
        request = asyncio.create_task(self._stream(messages, emit))
        async with asyncio.timeout(self._settings.timeout):
            while not request.done():
                if is_stopped():
                    return
                await asyncio.wait([request], timeout=_POLL_SECONDS)
        request.result()

    async def _stream(self, messages: Messages, emit: Emit) -> None:
        settings = self._settings
        body = {
            "model": settings.model,
            "messages": messages,
            "stream": True,
            "temperature": 0,
            "max_tokens": MAX_NEW_TOKENS,
        }
        headers = {"Authorization": f"Bearer {settings.api_key}"} if settings.api_key else {}
        url = f"{settings.endpoint.rstrip('/')}/chat/completions"
        async with (
            httpx.AsyncClient(timeout=None) as client,
            client.stream("POST", url, json=body, headers=headers) as response,
        ):
            response.raise_for_status()
            if "event-stream" not in response.headers.get("content-type", ""):
                raise ValueError("not a stream")
            async for line in response.aiter_lines():
                if line.startswith("data:") and (data := line.removeprefix("data:").strip()) != "[DONE]":
                    for choice in json.loads(data)["choices"]:
                        emit(choice["delta"].get("content") or "")

    def _error(self, problem: str) -> ModelError:
        address = self._settings.endpoint.rpartition("@")[2]  # never show a password
        return ModelError(f"The model server at {address} {problem}.")
