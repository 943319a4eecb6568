"""The lead sheet: any source of music, engraved on a staff to follow or to print."""
