"""What every feature stands on: ownership, jobs, events, limits, sockets, and the music that a request names."""
