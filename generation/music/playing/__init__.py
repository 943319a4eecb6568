"""Music under the hands: what was played, whether it was right, why a chord follows, and drills."""
