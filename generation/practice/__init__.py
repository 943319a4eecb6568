"""The practice room and drills, for the sockets and the terminal."""
