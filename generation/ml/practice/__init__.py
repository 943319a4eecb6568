"""The model as a practice partner, for the sockets and the terminal."""
