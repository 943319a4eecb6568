"""The named moves by which a player reharmonises a chord."""
