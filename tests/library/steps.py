from django.urls import reverse


def correct(client, piece, action, **fields):
    return client.post(reverse("piece_correct", args=[piece.pk]), {"action": action, **fields})


def cells(state):
    return [[cell["symbol"] for cell in bar["cells"]] for bar in state["score"]["bars"]]


def state_of(client, piece):
    return client.get(reverse("piece_state", args=[piece.pk])).json()
