import pytest
from websockets.exceptions import ConnectionClosed

from benchmarks.musician import ask
from generation.practice.coach import MAX_CHORDS


def test_the_longest_drill_is_dealt_though_a_client_may_not_send_as_much(live_site, settings):
    with live_site.visitor().socket("/ws/drill/") as socket:
        ask(socket, type="open", source={"chords": "Cmaj7 A7b9 Dm7/F G7sus4 " * (MAX_CHORDS // 4)})
        dealt = ask(socket, type="round", order="fifths", seed=0, turn=0)
        assert len(dealt["steps"]) == MAX_CHORDS and len(str(dealt)) > settings.MAX_SOCKET_MESSAGE_BYTES
        with pytest.raises(ConnectionClosed):
            ask(socket, type="open", source={"chords": " " * settings.MAX_SOCKET_MESSAGE_BYTES})
