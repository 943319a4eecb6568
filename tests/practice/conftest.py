import json

import pytest
from asgiref.sync import async_to_sync


@pytest.fixture
def talk(socket_for, client_for):
    """The replies to some messages on one socket. A string is sent as it is."""

    def talk(path, *messages, member=None):
        client = client_for(member)

        async def converse():
            socket, replies = socket_for(client, path), []
            assert (await socket.connect(60))[0]
            for message in messages:
                await socket.send_to(message if isinstance(message, str) else json.dumps(message))
                replies.append(await socket.receive_json_from(60))
            await socket.disconnect(timeout=60)
            return replies

        return async_to_sync(converse)()

    return talk
